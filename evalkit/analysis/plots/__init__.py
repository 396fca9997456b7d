"""What every figure shares."""

import contextlib
import io
import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

import matplotlib as mpl
import pandas as pd
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from evalkit.core import InputError
from evalkit.pages.style import PALETTE

MOST_ROWS = 150


class SelfDisplayingFigure(Figure):
    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.savefig(picture, format="png")
        return picture.getvalue()


@contextlib.contextmanager
def figure(title: str, note: str, size: tuple[float, float]) -> Iterator[Figure]:
    """A figure to draw in. `note` gives its sample size and backend. The user's pyplot state is left alone."""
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


def rows_size(count: int) -> tuple[float, float]:
    """The size of a figure with one row for each group."""
    if count > MOST_ROWS:
        raise InputError(f"{count:,} groups are more than the {MOST_ROWS} that a plot can show; group by less")
    return 8.5, 1.5 + 0.24 * max(count, 2)


def label_rows(axes: Axes, left: Sequence[str], right: Sequence[str] = ()) -> None:
    axes.set_yticks(range(len(left)), left)
    axes.set_ylim(max(len(left), 1) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
    if right:
        side = axes.secondary_yaxis("right")
        side.set_yticks(range(len(right)), right, fontsize=8)
        side.tick_params(length=0)
        side.spines["right"].set_visible(False)


def row_colours(table: pd.DataFrame, columns: Sequence[str]) -> list[str]:
    """With several columns, the last one picks the colour, which lets the eye pair the rows."""
    codes = pd.factorize(table[columns[-1]], use_na_sentinel=False)[0]
    return [PALETTE[code % 6 if len(columns) > 1 else 0] for code in codes]
