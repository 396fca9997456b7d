from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

import evalkit
from evalkit.analysis.suspects import Passing, Spectrum
from evalkit.core import Finding
from evalkit.core.paths import CATALOG, VERDICTS
from evalkit.formats import catalog_files, read_document
from evalkit.jobs.hunt import places
from evalkit.jobs.hunt.findings import Aimed, Summary, store
from evalkit.jobs.hunt.journal import Journal
from evalkit.jobs.hunt.known import all_signatures, signatures_on
from evalkit.jobs.hunt.outcomes import Outcome
from evalkit.jobs.hunt.sightings import Sighting
from evalkit.servers.worker.branches import Branch

BRANCHES = [
    Branch("vllm/entrypoints/openai/serving.py", "serve", 1, 2, "plain"),
    Branch("vllm/tool_parsers/utils.py", "coerce", 1, 2, "plain"),
    Branch("vllm/tool_parsers/a.py", "read", 1, 2, "plain"),
    Branch("vllm/tool_parsers/b.py", "read", 1, 2, "plain"),
    Branch("vllm/renderers/hf.py", "render", 1, 9, "raise"),
    Branch("vllm/renderers/hf.py", "render", 1, 9, "entry"),
]


def sighting(model, suspects, twists=("call",), check="expect.tool_calls", is_contrived=False):
    case = evalkit.Case(id=f"{model}-{check}", model=model, request={"messages": []})
    finding = Finding("made-up", "arguments", check=check)
    return Sighting(case, [model], list(twists), finding, is_contrived, Spectrum(suspects, []), 1)


def grouped(*sightings, signatures=()):
    map_ = SimpleNamespace(branches=BRANCHES, steady=-1)
    faults = places.grouped(list(sightings), map_, Passing().add(*[1] * 50), list(signatures))
    return [([each.case.model for each in fault.sightings], fault.known or fault.place.file) for fault in faults]


def test_families_that_fail_in_one_place_are_one_finding_and_others_are_not():
    found = grouped(sighting("a", 0b0011), sighting("b", 0b0011), sighting("c", 0b1001))
    assert found == [(["a", "b"], "vllm/tool_parsers/utils.py"), (["c"], "vllm/tool_parsers/b.py")]


def test_one_branch_of_one_parser_is_one_finding_however_the_deltas_came_to_split():
    drafts, stop = sighting("a", 0b100, ("call", "drafts")), sighting("a", 0b100, ("call", "stop"), "arguments")
    assert [len(models) for models, _ in grouped(drafts, stop, sighting("a", 0b100, ("call", "prose")))] == [2, 1]


def test_an_exception_is_the_place_and_a_crash_comes_first_unless_it_is_contrived():
    odd = sighting("odd", 0b00100, check="alive", is_contrived=True)
    found = grouped(odd, sighting("usage", 0b01000, check="usage"), sighting("crash", 0b10110, check="status"))
    assert [models for models, _ in found] == [["crash"], ["usage"], ["odd"]]
    assert found[0][1] == "vllm/renderers/hf.py"


def test_a_known_bug_is_named_only_on_a_release_that_has_it():
    seen = sighting("glm47", 0b100, ("call", "value-edge-space"), "expect.tool_calls")
    assert grouped(seen, signatures=signatures_on("0.19.0"))[0][1] == "glm-indentation-stripped"
    assert grouped(seen, signatures=signatures_on("0.32.0"))[0][1] == "vllm/tool_parsers/a.py"


def test_each_signature_is_a_catalog_case_and_the_proof_lists_each_fixed_bug_where_it_fails():
    assert {each.case for each in all_signatures()} <= catalog_files("cases").keys()
    published = pd.read_csv(VERDICTS, index_col="case", keep_default_na=False)
    hunts = read_document(Path(__file__).parents[2] / "benchmarks/fixed-bugs.yaml")
    listed = {bug: name.split()[1] for name, bugs in hunts.items() for bug in bugs}
    assert listed.keys() <= catalog_files("cases").keys()
    for case in evalkit.load_cases([CATALOG / "cases/upstream", CATALOG / "cases/found"]):
        row = published.loc[case.id] if case.id in published.index and case.tags["kind"] != "control" else None
        if row is not None and row.iloc[-1] == "pass" and row.eq("fail").any():
            assert case.id in listed, case.id
            assert row[listed[case.id]] in ("fail", ""), case.id


def test_a_journal_survives_half_a_line_and_keeps_no_error(tmp_path):
    failed = Outcome(
        None, "", (Finding("lost", check="expect.tool_calls", stream=True),), (1 << 20_000, 5), {"content": "é"}
    )
    journal = Journal(file := tmp_path / "journal")
    journal.add("failed", failed)
    journal.add("error", Outcome("failed", "the worker failed"))
    file.write_bytes(file.read_bytes() + b'{"key": "half')
    Journal(file).add("later", Outcome())
    assert [Journal(file).get(key) for key in ("failed", "error", "later")] == [failed, None, Outcome()]


@pytest.mark.parametrize(
    ("aimed", "verdicts", "verdict"),
    [
        (Aimed(2, ["a"], [], 1), {"pass": 9, "inconclusive": 2}, "pass"),
        (Aimed(2, ["a", "b"], [], 1), {"pass": 9}, "inconclusive"),
        (Aimed(0, [], [], 1), {"pass": 9}, "inconclusive"),  # the changed lines lie in no function
        (Aimed(0, [], [], 0), {"pass": 9}, "pass"),  # the builds are the same
        (None, {"pass": 9, "inconclusive": 10}, "inconclusive"),
    ],
)
def test_a_hunt_passes_only_if_the_change_ran_and_most_was_judged(aimed, verdicts, verdict):
    assert Summary({}, [], "0.32.0", 0, verdicts, {}, 9, [], aimed=aimed, compared=9).verdict == verdict


def test_the_summary_holds_no_key_of_the_server(tmp_path):
    store(tmp_path, Summary({"options": {"api-key": "Zq81hV0pXk2LmN5t"}}, [], None, 0, {}, {}, 0, []), [])
    assert "Zq81hV0p" not in (tmp_path / "hunt.json").read_text()
