"""Prints verdicts in a terminal."""

from collections import Counter

from rich.console import Console
from rich.text import Text

import evalkit
from evalkit.pages.text import printable

_STYLES = {"pass": "blue", "fail": "bold red", "inconclusive": "yellow", "unsupported": "dim", "error": "bold magenta"}
_MOST_LINES = 60


def print_verdicts(results: "evalkit.Results", by_case: bool = False) -> None:
    from evalkit.analysis.grouping import varying
    from evalkit.analysis.rates import notes_on_verdicts
    from evalkit.analysis.tables import backend_note, verdict_table
    from evalkit.core import axis_label

    console = Console(soft_wrap=True, highlight=False, markup=False, emoji=False)
    trials = results.trials.sort_values(["build", "patches"]) if by_case else results.trials
    table = verdict_table(trials).to_dict("records")
    if by_case:
        table.sort(key=lambda line: line["case"])
    notable = [line for line in table if {line["plain"], line["streamed"]} - {"pass", "-"}]
    lines = table if len(table) <= _MOST_LINES else notable[:_MOST_LINES]
    axes = varying(trials)
    console.print(f"{'plain':<14}{'streamed':<14}case", style="dim")
    for line in lines:
        modes = [Text(f"{line[mode]:<13} ", _STYLES.get(line[mode].split()[0], "")) for mode in ("plain", "streamed")]
        role = "(control)" if line["role"] == "control" else ""
        name = [line["case"], *(axis_label(axis, line[axis]) for axis in axes if axis in line), role]
        console.print(Text.assemble(*modes, printable("  ".join(filter(None, name)))))
        if line["why"]:
            checks = f"[{line['failed checks']}] " if line["failed checks"] else ""
            console.print(f"{'':<30}{checks}{printable(line['why'])}", style="dim")
    if len(lines) < len(table):
        console.print(f"... and {len(table) - len(lines):,} more lines; `evalkit export` gives every trial")
    counts = ", ".join(f"{count:,} {verdict}" for verdict, count in Counter(trials["verdict"]).most_common())
    console.print(f"\n{counts}. {backend_note(trials)}")
    for note in notes_on_verdicts(trials):
        console.print(printable(note))


def print_suite_rates(results: "evalkit.Results") -> None:
    """For each suite that was run: its rate with a 95% interval, its outcomes, and the same for each of its parts."""
    from evalkit.analysis.rates import describe_rate
    from evalkit.core import AXES, axis_label

    for suite in results.summary["suite"].dropna().unique() if "suite" in results.summary else []:
        of_suite = results.where(suite=suite)
        trials = of_suite.summary
        parts = [tag for tag in ("category", "keyword", "split") if tag in trials and trials[tag].notna().any()]
        outcomes = sorted(trials["outcome"].dropna().unique())
        print("\nCases that pass, with 95% intervals")
        for column in ["suite", *parts]:
            tables = (of_suite.rates(column).to_dict("records"), of_suite.outcomes(column).to_dict("records"))
            for rate, counts in zip(*tables, strict=True):
                named = ", ".join(f"{counts[name]:,} {name}" for name in outcomes if counts.get(name))
                server = [axis_label(axis, rate[axis]) for axis in AXES if axis in rate]
                name = " ".join([str(rate[column]) if column == "suite" else f"  {rate[column]}", *server])
                print(printable(f"{name:<27} {describe_rate(rate, interval=True)}" + (f"  [{named}]" if named else "")))
