"""One look for every figure: the Okabe-Ito colours, which stay apart under colour blindness."""

import contextlib
import io
import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#000000")
VERDICT_COLOURS = {
    "pass": "#0072B2",
    "fail": "#D55E00",
    "inconclusive": "#F0E442",
    "unsupported": "#BBBBBB",
    "error": "#CC79A7",
}
VERDICT_TINTS = {
    "pass": "#CCE3F0",
    "fail": "#F4C9A6",
    "inconclusive": "#FAF6C0",
    "unsupported": "#E6E6E6",
    "error": "#EBC9DC",
}


@contextlib.contextmanager
def figure(title: str, note: str, size: tuple[float, float]) -> Iterator["Figure"]:
    """A figure to draw in. `note` gives its sample size and backend. The user's pyplot state is left alone."""
    import matplotlib as mpl
    from cycler import cycler
    from matplotlib.figure import Figure

    class SelfDisplayingFigure(Figure):
        def _repr_png_(self) -> bytes:
            picture = io.BytesIO()
            self.savefig(picture, format="png")
            return picture.getvalue()

    settings: Any = {
        "axes.prop_cycle": cycler(color=PALETTE),
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "axes.titlesize": 10,
        "grid.color": "#E3E3E3",
        "font.size": 9,
        "legend.frameon": False,
        "text.parse_math": False,  # labels come from users' files
    }
    with mpl.rc_context(settings):
        drawing = SelfDisplayingFigure(figsize=size, dpi=130, layout="constrained")
        drawing.suptitle(title, x=0.01, ha="left", fontsize=12, fontweight="bold")
        drawing.supxlabel(textwrap.fill(note, int(size[0] * 17)), x=0.01, ha="left", fontsize=7.5, color="#555555")
        yield drawing
