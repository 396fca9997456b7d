"""Dating a hunt's findings, on made-up verdicts."""

import pytest

import evalkit
from evalkit.analysis.bisection import bisector
from evalkit.core import Cell, Finding
from evalkit.jobs.hunt.first_bad import first_bad
from evalkit.running.cell_run import CellRun
from evalkit.running.trial import Pair

RELEASES = [f"0.{minor}.0" for minor in range(20, 28)]


@pytest.mark.parametrize(
    ("story", "date"),
    [
        ("ffffffff", "0.20.0 or earlier"),
        ("pppppppf", "0.27.0 (pass on 0.26.0)"),
        ("lllfffff", "0.23.0 (unsupported on 0.22.0)"),
        ("pffeffff", "0.21.0 (pass on 0.20.0)"),
        ("ppeeffff", "0.24.0 (pass on 0.21.0; those between could not be judged)"),
        ("eeefffff", "0.23.0 or earlier"),
        ("ppooofff", "0.25.0 (fails in another way on 0.24.0)"),
        ("fffffffp", None),
    ],
)
def test_an_error_is_no_pass_and_another_fault_is_not_this_one(story, date, tmp_path, monkeypatch):
    def run_plans(plans, folder, resume):
        for plan in plans:
            letter, pair = story[RELEASES.index(plan.cell.build)], Pair.new(plan.asked[0], 0)
            for trial in pair if letter in "fo" else ():
                trial.fail("markers" if letter == "f" else "usage", Finding("made-up"))
            if letter in "el":
                pair.set_aside("failed" if letter == "e" else "lacking", "")
            CellRun(folder, plan).store([pair], set(), {})

    monkeypatch.setattr(bisector, "run_plans", run_plans)
    case = evalkit.Case(id="case", model="glm", request={"messages": []}, script="Hello.")
    assert first_bad([case], RELEASES, Cell(model="glm"), tmp_path) == {"case": date}
