"""A comparison as JUnit XML, which CI systems show as tests."""

from pathlib import Path
from typing import Any

from evalkit.analysis.compare.runs import Comparison
from evalkit.core.paths import write_atomically
from evalkit.pages.junit import Reported, as_junit


def describe_group(line: dict[Any, Any]) -> str:
    aside = f"; {line['set_aside']:,} set aside" if line["set_aside"] else ""
    if not line["cases"]:
        return f"no case was judged in both runs{aside}"
    change = f"{line['change'] * 100:+.1f} points ({line['low'] * 100:+.1f} to {line['high'] * 100:+.1f})"
    flips = f"{line['worse']:,} worse, {line['better']:,} better{aside}"
    p_values = f"p = {line['p']:.2g}, adjusted {line['p_adjusted']:.2g}"
    return f"{line['rate_a']:.1%} → {line['rate_b']:.1%} of {line['cases']:,}, {change}; {flips}; {p_values}"


def write_junit(comparison: Comparison, path: Path) -> None:
    """A test for each group and each case. A case that got worse fails only on servers that regressed."""
    suites: dict[str, list[Reported]] = {}
    for servers, groups in comparison.groups.groupby("servers", sort=False):
        tests = suites.setdefault(str(servers), [])
        for line in groups.to_dict("records"):
            ending = {"regression": "failure", "not judged": "skipped"}.get(line["finding"])
            tests.append(Reported(f"rate: {line['group']}", ending, describe_group(line)))
        regressed = (groups["finding"] == "regression").any()
        endings = {"worse": "failure" if regressed else None, **dict.fromkeys(("lost", "unjudged"), "skipped")}
        for line in comparison.cases[comparison.cases["servers"] == servers].to_dict("records"):
            ending = "error" if "error" in (line["a"], line["b"]) else endings.get(line["change"])
            message = ": ".join(filter(None, [f"{line['a']} → {line['b']}", line["why"]]))
            tests.append(Reported(line["case"], ending, message))
    write_atomically(path, as_junit("evalkit compare", suites, "\n".join([comparison.note, *comparison.warnings])))
