"""Draws what `analysis/tokens.py` works out."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from evalkit.analysis.plots import figure
from evalkit.analysis.results import Results
from evalkit.analysis.tables import backend_note
from evalkit.analysis.tokens import token_frame
from evalkit.pages.style import VERDICT_COLOURS

_MOST_BARS = 40
_LOG_FROM_RATIO = 30


def _shortened(name: str) -> str:
    """Names that begin alike mostly differ at the end."""
    return name if len(name) <= 45 else f"{name[:24]}…{name[-20:]}"


def _whole_cases(whole: pd.DataFrame) -> pd.DataFrame:
    """The cases with the longest bars. Each keeps its short bars too, which are those that show a fix."""
    cases = whole.groupby("case")["tokens"].agg(["max", "size"]).sort_values("max", ascending=False, kind="stable")
    fitting = max(1, int((cases["size"].cumsum() <= _MOST_BARS).sum()))
    return whole[whole["case"].isin(cases.index[:fitting])].reset_index(drop=True)


def token_use(results: Results, title: str = "Completion tokens, against the control's") -> Figure:
    """A bar for each case on each server. Past 40 bars, the cases with the longest are shown, each whole."""
    whole = token_frame(results.trials)
    bars = _whole_cases(whole)
    note = backend_note(results.trials)
    if len(bars) < len(whole):
        note += f" Shown: the longest {bars['case'].nunique()} of {whole['case'].nunique():,} cases."
    longest, shortest = bars[["tokens", "control"]].max().max(), max(bars[["tokens", "control"]].min().min(), 1)
    logarithmic = longest / shortest > _LOG_FROM_RATIO
    with figure(title, note, (9.5, 1.7 + 0.28 * len(bars))) as drawing:
        axis = drawing.add_subplot()
        axis.barh(bars.index, bars["tokens"], height=0.7, color=[VERDICT_COLOURS[each] for each in bars["verdict"]])
        axis.plot(bars["control"], bars.index, "k|", markersize=13, markeredgewidth=2)
        for y, bar in enumerate(bars.to_dict("records")):
            words = [f"{bar['tokens']:,.0f}"]
            words += [f"{bar['ratio']:,.{int(bar['ratio'] < 10)}f}× control"] if pd.notna(bar["ratio"]) else []
            words += [bar["kind"].replace("_", " ")] if pd.notna(bar["kind"]) else []
            end = max(bar["tokens"], bar["control"], 1)  # max() skips a NaN that is not first
            axis.annotate(" · ".join(words), (end, y), (5, 0), textcoords="offset points", va="center", fontsize=8)
        labels = bars["case"].map(_shortened) + "  " + bars["server"].map(_shortened)
        axis.set_yticks(bars.index, labels.tolist(), fontsize=8)
        axis.invert_yaxis()
        if logarithmic:
            axis.set(xscale="log", xlim=(shortest / 2, longest * (longest / shortest) ** 0.85))
        else:
            axis.set_xlim(0, max(longest, 1) * 1.5)
        axis.set_xlabel("mean completion tokens, all turns" + (" (log scale)" if logarithmic else ""))
        axis.grid(axis="x")
        keys = [Patch(color=VERDICT_COLOURS[verdict], label=verdict) for verdict in bars["verdict"].unique()]
        mark = Line2D([], [], color="k", marker="|", markersize=10, markeredgewidth=2, linestyle="", label="control")
        axis.legend(handles=[*keys, mark], ncols=6, loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0)
    return drawing
