"""The trials that need a look, as a list to pick from."""

import importlib.util
from collections.abc import Iterator
from typing import TYPE_CHECKING

from evalkit.analysis.grouping import group_label, varying
from evalkit.analysis.tables import Blocks, Shown, Table, backend_note
from evalkit.core import InputError, counted
from evalkit.core.notebook import is_watched
from evalkit.pages.model import Block, Section, note
from evalkit.pages.text import printable

if TYPE_CHECKING:
    from evalkit.analysis.results import Results
    from evalkit.analysis.trial_view import Trial

_MOST_LISTED, _MOST_TO_PICK = 15, 1000


class Exploration(Shown):
    """One trial for each case and server that did not pass. `[n]` gives the trial of line n."""

    def __init__(self, results: "Results") -> None:
        self._results, telling = results, results._telling()
        self._lines = telling[(telling["verdict"] != "pass")].sort_values("control", kind="stable", ignore_index=True)
        self._axes = varying(results.trials)

    def __len__(self) -> int:
        return len(self._lines)

    def __getitem__(self, number: int) -> "Trial":
        if not -len(self) <= number < len(self):
            raise InputError(f"there is no line {number} among these {counted(len(self), 'trial')}")
        return self._trial(number)

    def __iter__(self) -> Iterator["Trial"]:
        return map(self._trial, range(len(self)))

    def _trial(self, number: int, beside: str | None = None) -> "Trial":
        line = self._lines.iloc[number]
        return self._results.trial(beside=beside, **{key: line[key] for key in ("case", "cell", "repeat", "stream")})

    def _list(self) -> list[Block]:
        if not len(self):
            return [note(f"No trial failed. {backend_note(self._results.trials)}")]
        trials = self._results.trials
        streams = trials.groupby(["case", "cell", "verdict"], observed=True)["stream"].agg(frozenset)
        own = (streams[key] for key in self._lines[["case", "cell", "verdict"]].itertuples(index=False))
        modes = ["both" if len(each) > 1 else "streamed" if True in each else "plain" for each in own]
        table = self._lines[["case", *self._axes, "verdict"]].assign(mode=modes, why=self._lines["reason"])
        caption = f"{counted(len(self), 'line')} did not pass. {backend_note(self._results.trials)}"
        return Table(table.reset_index(names="line"), caption, _MOST_LISTED)._blocks()

    def _blocks(self) -> list[Block]:
        return [*self._list(), *([Section(["Line 0"], self[0]._blocks())] if len(self) else [])]

    def _ipython_display_(self) -> None:
        """The picked trial is an output of its own, so a saved or exported notebook keeps it."""
        from IPython.display import display

        if not (len(self) and is_watched() and importlib.util.find_spec("ipywidgets")):
            display(Blocks(self._blocks()))
            return
        import ipywidgets

        lines = self._lines.head(_MOST_TO_PICK).to_dict("records")
        names = [(printable(f"{n}: {group_label(line, ['case', *self._axes])}"), n) for n, line in enumerate(lines)]
        picked = ipywidgets.Dropdown(options=names, description="Trial", layout={"width": "50%"})
        beside = ipywidgets.Dropdown(description="Beside", layout={"width": "40%"})

        def offer(_: object = None) -> None:
            line = lines[picked.value]
            beside.options = [("the most alike that passed", ""), *self._results._others(line["case"], line["cell"])]
            beside.value = ""

        def show(_: object) -> None:
            shown.update(self._trial(picked.value, beside.value or None))

        offer()
        display(Blocks(self._list()))
        display(ipywidgets.HBox([picked, beside])._repr_mimebundle_() | {"text/plain": ""}, raw=True)
        shown = display(self[0], display_id=True)
        for widget, act in ((picked, offer), (picked, show), (beside, show)):
            widget.observe(act, "value")
