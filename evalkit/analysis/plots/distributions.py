"""The spread of tokens and of latency over cases."""

from matplotlib.figure import Figure

from evalkit.analysis.distributions import distributions
from evalkit.analysis.grouping import By, group_label, rate_groups, without_controls
from evalkit.analysis.plots import figure, label_rows, row_colours, rows_size
from evalkit.analysis.results import Results
from evalkit.analysis.tables import backend_note

_KEY = "Dot: the median case; bar: the middle half; line: 5% to 95%; cross: the largest."
_LOG_FROM_RATIO = 30


def token_distribution(results: Results, by: By = None, pool: By = None) -> Figure:
    """Completion tokens in each group and, for cases that have a control, their ratio to its tokens."""
    panels = {"completion_tokens": "completion tokens", "blowup_ratio": "× the control's tokens"}
    return _quantile_plot(results, by, pool, "Tokens for each case", panels, _KEY)


def latency(results: Results, by: By = None, pool: By = None) -> Figure:
    """Time to the first token of a stream, and to the end of a reply, as the client saw them."""
    panels = {"first_token_seconds": "seconds to the first token", "seconds": "seconds to the end"}
    return _quantile_plot(results, by, pool, "Latency", panels, f"{_KEY} Times include any wait behind other requests.")


def _quantile_plot(results: Results, by: By, pool: By, title: str, panels: dict[str, str], key: str) -> Figure:
    trials = without_controls(results.summary)
    columns = rate_groups(trials, by, pool)
    table = distributions(trials, columns, pool)
    table = table[table["measure"].isin(list(panels))]
    rows = table.sort_values("cases", ascending=False).drop_duplicates(columns).sort_values(columns, ignore_index=True)
    measures = [measure for measure in panels if measure in set(table["measure"])] or list(panels)[:1]
    lines, colours = rows.to_dict("records"), row_colours(rows, columns)
    with figure(f"{title}, by {', '.join(columns)}", f"{backend_note(trials)} {key}", rows_size(len(rows))) as drawing:
        for axes, measure in zip(drawing.subplots(1, len(measures), squeeze=False)[0], measures, strict=True):
            part = rows[columns].merge(table[table["measure"] == measure], on=columns, how="left")
            axes.hlines(part.index, part["p5"], part["p95"], colours, linewidth=1)
            axes.hlines(part.index, part["p25"], part["p75"], colours, linewidth=6, alpha=0.55)
            axes.scatter(part["median"], part.index, color=colours, s=22, zorder=3)
            axes.scatter(part["max"], part.index, color=colours, s=16, marker="x", linewidths=1)
            wide = part["max"].max() > _LOG_FROM_RATIO * part["p5"].min() > 0
            axes.set(xscale="log") if wide else axes.set_xlim(left=0)
            axes.set_xlabel(panels[measure] + (" (log scale)" if wide else ""))
            names = [group_label(line, columns) if measure == measures[0] else "" for line in lines]
            sizes = [f"n = {x['cases']:,}" + (f"; {n:,} unfinished" if (n := x["unfinished"]) else "") for x in lines]
            label_rows(axes, names, sizes if measure == measures[-1] else ())
    return drawing
