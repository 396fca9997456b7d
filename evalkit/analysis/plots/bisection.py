"""Draws a bisection: one row a step, across all the builds that it chose from."""

from matplotlib.figure import Figure

from evalkit.analysis.bisection.record import Bisection
from evalkit.analysis.plots import figure
from evalkit.pages.style import VERDICT_COLOURS

_MARKERS = {"pass": "o", "fail": "X"}
_MOST_LABELS = 30


def bisection(search: Bisection) -> Figure:
    """Each step's build and verdict, over a band that shows the builds still in question after it."""
    count, steps = len(search.candidates), search.steps
    found = next((step for step in steps if step.build == search.first_different), None)
    otherwise = "not narrowed down" if len({step.verdict for step in steps if step.tells}) > 1 else "no change found"
    title = f"{search.case}: " + (f"the verdict changes at {found.label}" if found else otherwise)
    title += " or just before" if search.untestable else ""
    with figure(title, f"{search.summary} {search.note}", (8.5, 2.1 + 0.36 * len(steps))) as drawing:
        axes = drawing.subplots()
        same, different = 0, count - 1
        for row, step in enumerate(steps):
            if step.tells and row > 1:
                is_same = step.verdict == steps[0].verdict
                same, different = (step.position, different) if is_same else (same, step.position)
            if found:
                axes.barh(row, different - same, left=same + 0.5, height=0.7, color="#E9E9E9", zorder=1)
            marker, colour = _MARKERS.get(step.verdict, "s"), VERDICT_COLOURS[step.verdict]
            axes.scatter(step.position, row, s=90, marker=marker, color=colour, zorder=3)
            side = -1 if step.position > 0.8 * (count - 1) else 1
            text = step.outcome if count <= _MOST_LABELS else f"{step.label}: {step.outcome}"
            place = {"xytext": (9 * side, 0), "textcoords": "offset points", "ha": "left" if side > 0 else "right"}
            axes.annotate(text, (step.position, row), va="center", **place)  # type: ignore[arg-type]
        if found:
            axes.axvline(found.position, color="#555555", linestyle=":", linewidth=1, zorder=2)
        if count <= _MOST_LABELS:
            axes.set_xticks(range(count), search.candidates, rotation=40, ha="right")
        else:
            axes.set_xlabel(f"builds from {search.candidates[0]}")
        axes.set_yticks(range(len(steps)), [f"step {number}" for number in range(1, len(steps) + 1)])
        margin = max(0.6, count / 50)
        axes.set(xlim=(-margin, count - 1 + margin), ylim=(len(steps) - 0.4, -0.6))
        axes.set_title("Grey: the builds still in question after the step" if found else "", loc="left")
    return drawing
