"""The report's plots, as PNG and SVG."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from evalkit import plots
from evalkit.analysis.frames import load_trials
from evalkit.analysis.results import Results
from evalkit.analysis.tables import axes_within_cases
from evalkit.core.errors import InputError
from evalkit.redaction import redact
from evalkit.store.folder import ResultsFolder

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

NAMES = ("verdicts", "validity", "failed-checks", "tokens", "acceptance", "context")
_MOST_CASES_IN_A_PICTURE = 60


@dataclass(frozen=True)
class Picture:
    name: str
    title: str
    png: bytes
    svg: bytes
    width: int  # in CSS pixels


def _redacted(trials: "pd.DataFrame") -> "pd.DataFrame":
    for column in ("case", "build", "options"):
        names = trials[column].cat.categories
        if any(redact(name) != name for name in names):
            trials[column] = trials[column].astype(str).map(redact).astype("category")
    return trials


def pictures(folder: ResultsFolder) -> list[Picture]:
    """Each plot that has something to show."""
    import matplotlib as mpl

    trials = _redacted(load_trials(folder))
    results, by = Results(folder, trials), list(dict.fromkeys(["build", *axes_within_cases(trials)]))
    drafting = list(trials.loc[trials["drafts"].fillna(0) > 0, "cell"].unique())
    is_suite = trials["case"].nunique() > _MOST_CASES_IN_A_PICTURE  # too many to read one by one
    drawings: dict[str, Callable[[], Figure] | bool] = {
        "verdicts": not is_suite and (lambda: plots.verdict_matrix(results)),
        "validity": lambda: plots.validity(results, by),
        "failed-checks": is_suite and (lambda: plots.failure_kinds(results, by)),
        "tokens": lambda: plots.token_use(results),
        "acceptance": lambda: plots.acceptance(Results(folder, _redacted(load_trials(folder, drafting, text=True)))),
        "context": "base_case" in trials and (lambda: plots.context_rates(results)),
    }
    made = []
    for name, draw in drawings.items():
        try:
            figure = draw() if callable(draw) else None
        except InputError:  # there is nothing to draw, or too much
            continue
        if figure is not None:
            png, svg = io.BytesIO(), io.BytesIO()
            figure.savefig(png, format="png")
            figure.set_layout_engine("none")  # laid out already
            with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": name}):
                figure.savefig(svg, format="svg", metadata={"Date": None})
            made.append(
                Picture(name, figure.get_suptitle(), png.getvalue(), svg.getvalue(), int(figure.get_figwidth() * 96))
            )
    return made
