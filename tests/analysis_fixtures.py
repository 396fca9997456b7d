import itertools

import pytest

import evalkit
from evalkit.core import Finding, RunSettings
from evalkit.core.cell import Cell
from evalkit.core.store.folder import ResultsFolder
from evalkit.protocol.endpoints.exchange import Exchange
from evalkit.protocol.endpoints.reply import Reply
from evalkit.running.cell_run import CellRun
from evalkit.running.plan import Plan
from evalkit.running.trial import Pair

_SET_ASIDE = {"i": "undecided", "u": "unavailable", "e": "failed", "l": "lacking"}
_FAILING = {"f": "markers", "s": "stream_parity", "c": "status"}


@pytest.fixture
def stored(tmp_path):
    """Stores made-up verdicts, to test the analysis. Each word is a case, and each of its letters a repeat:
    p passes, f fails, s fails only when streamed, c crashes, and i, u, e and l are set aside."""
    numbers = itertools.count()

    def store(
        verdicts, out=None, prompt="Hello.", seed=0, problem="it broke", tags=lambda number: {}, upstream="", **settings
    ):
        folder = ResultsFolder.create(out or tmp_path / f"run{next(numbers)}")
        cell, pairs = Cell(**{"build": "0.31.0", "model": "glm", "backend": "cpu"} | settings), []
        words = verdicts.split()
        cases = [
            evalkit.Case(
                id=f"case{number}", model="glm", request={"messages": [prompt]}, tags=tags(number), upstream=upstream
            )
            for number in range(len(words))
        ]
        for number, (case, word) in enumerate(zip(cases, words, strict=True)):
            for repeat, letter in enumerate(word):
                pair = Pair.new(case, repeat)
                for trial in pair:
                    reply = Reply(completion_tokens=10 * (number + 1))
                    trial.exchanges, trial.control_tokens = [Exchange(case.api, {}, reply=reply, seconds=number + 1)], 5
                    if letter in "fc" or (letter == "s" and trial.stream):
                        trial.fail(_FAILING[letter], Finding("made-up", detail=problem))
                pairs.append(pair.set_aside(_SET_ASIDE[letter], problem) if letter in _SET_ASIDE else pair)
        CellRun(folder, Plan(cell, cases, RunSettings(seed=seed))).store(pairs, set(), {})
        return evalkit.load(folder.path)

    return store
