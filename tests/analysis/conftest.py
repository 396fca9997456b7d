import itertools

import pytest

import evalkit
from evalkit.core.cell import Cell
from evalkit.endpoints.reply import Reply
from evalkit.running.runner import Pair
from evalkit.sending.client import Exchange
from evalkit.store.folder import ResultsFolder
from evalkit.store.writer import CellWriter

_SET_ASIDE = {"i": "inconclusive", "u": "unsupported", "e": "error"}


@pytest.fixture
def stored(tmp_path):
    """Stores made-up verdicts, to test the analysis. Each word is a case, and each of its letters a repeat:
    p passes, f fails, s fails only when streamed, and i, u and e are set aside."""
    numbers = itertools.count()

    def store(verdicts, out=None, prompt="Hello.", seed=0, problem="it broke", tags=lambda number: {}, **settings):
        folder = ResultsFolder.create(out or tmp_path / f"run{next(numbers)}")
        writer = CellWriter(folder, Cell(**{"build": "0.31.0", "model": "glm", "backend": "cpu"} | settings), "")
        words = verdicts.split()
        cases = [
            evalkit.Case(id=f"case{number}", model="glm", request={"messages": [prompt]}, tags=tags(number))
            for number in range(len(words))
        ]
        writer.begin(cases, set(), {"seed": seed})
        for number, (case, word) in enumerate(zip(cases, words, strict=True)):
            for repeat, letter in enumerate(word):
                pair = Pair.new(case, repeat)
                for trial in pair:
                    reply = Reply(completion_tokens=10 * (number + 1))
                    trial.exchanges, trial.control_tokens = [Exchange({}, reply=reply, seconds=number + 1)], 5
                    if letter == "f" or (letter == "s" and trial.stream):
                        trial.fail("markers" if letter == "f" else "stream_parity", problem)
                writer.add(pair.set_aside(_SET_ASIDE[letter], problem) if letter in _SET_ASIDE else pair, False)
        return evalkit.load(folder.path)

    return store
