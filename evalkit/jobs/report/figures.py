"""The report's plots, as PNG and SVG."""

import io
from collections.abc import Callable

import matplotlib as mpl
from matplotlib.figure import Figure

from evalkit import plots
from evalkit.analysis.bisection.record import Bisection
from evalkit.analysis.bugs.survey import Survey
from evalkit.analysis.grouping import axes_within_cases, without_controls
from evalkit.analysis.results import Results
from evalkit.core import AXES, InputError
from evalkit.pages.model import Picture

NAMES = ("verdicts", "validity", "failed-checks", "tokens", "acceptance", "context", "bisection")
_MOST_CASES_IN_A_PICTURE = 60
_BLOWUP_RATIO = 10


def _tokens(results: Results) -> Figure:
    """Where some cases blow up, the others would only hide them."""
    trials = results.trials
    is_long = (trials["completion_tokens"] / _BLOWUP_RATIO >= trials["control_tokens"]).fillna(False)
    blown = trials.loc[is_long & trials["blowup"].notna(), "case"]
    if blown.empty:
        if trials["control_tokens"].isna().all() and trials["cell"].nunique() == 1:
            raise InputError("there is nothing to set the tokens against")
        return plots.token_use(results)
    title = f"Token blowups: unfinished at {_BLOWUP_RATIO} times the control's tokens or more"
    return plots.token_use(results.where(case=list(blown.unique())), title)


def pictures(survey: Survey, bisection: Bisection | None, *, rates: bool) -> list[Picture]:
    """Each plot that has something to show. `rates` is off where the cases were chosen for their verdicts."""
    folder, trials = survey.folder, survey.trials
    if trials.empty:
        return []
    results, by = Results(folder, trials), axes_within_cases(trials)
    brought = [axis for axis in AXES if axis not in by]  # no case ran with two values of these
    is_suite = trials["case"].nunique() > _MOST_CASES_IN_A_PICTURE  # too many to read one by one
    has_several_cases = without_controls(trials)["case"].nunique() > 1
    drawings: dict[str, Callable[[], Figure] | bool] = {
        "verdicts": not is_suite and (lambda: plots.verdict_matrix(results)),
        "validity": rates and has_several_cases and (lambda: plots.validity(results, by, brought)),
        "failed-checks": rates and is_suite and (lambda: plots.failure_kinds(results, by, brought)),
        "tokens": rates and (lambda: _tokens(results)),
        "acceptance": lambda: plots.acceptance(survey.drafted),
        "context": "base_case" in trials and (lambda: plots.context_rates(results)),
        "bisection": (lambda: plots.bisection(bisection)) if bisection and bisection.steps else False,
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
