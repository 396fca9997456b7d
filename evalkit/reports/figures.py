"""The report's plots, as PNG and SVG."""

import io
from collections.abc import Callable
from typing import NamedTuple

import matplotlib as mpl
from matplotlib.figure import Figure

from evalkit import plots
from evalkit.analysis.grouping import axes_within_cases
from evalkit.analysis.results import Results
from evalkit.core import InputError
from evalkit.reports.survey import Survey

NAMES = ("verdicts", "validity", "failed-checks", "tokens", "acceptance", "context")
_MOST_CASES_IN_A_PICTURE = 60


class Picture(NamedTuple):
    name: str
    title: str
    png: bytes
    svg: bytes
    width: int  # in CSS pixels


def pictures(survey: Survey) -> list[Picture]:
    """Each plot that has something to show."""
    folder, trials = survey.folder, survey.trials
    results, by = Results(folder, trials), axes_within_cases(trials)
    drafting = list(trials.loc[trials["drafts"].fillna(0) > 0, "cell"].unique())
    is_suite = trials["case"].nunique() > _MOST_CASES_IN_A_PICTURE  # too many to read one by one
    drawings: dict[str, Callable[[], Figure] | bool] = {
        "verdicts": not is_suite and (lambda: plots.verdict_matrix(results)),
        "validity": lambda: plots.validity(results, by),
        "failed-checks": is_suite and (lambda: plots.failure_kinds(results, by)),
        "tokens": lambda: plots.token_use(results),
        "acceptance": lambda: plots.acceptance(Results(folder, survey.load(drafting, text=True))),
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
            width = int(figure.get_figwidth() * 96)
            made.append(Picture(name, figure.get_suptitle(), png.getvalue(), svg.getvalue(), width))
    return made
