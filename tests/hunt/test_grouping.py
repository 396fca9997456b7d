from collections import Counter
from pathlib import Path

import pandas as pd
import pytest

import evalkit
from evalkit.core.paths import CATALOG, VERDICTS
from evalkit.formats import catalog_files, read_document
from evalkit.jobs.hunt.findings import Aimed, Summary, store
from evalkit.jobs.hunt.first_bad import first_bad
from evalkit.jobs.hunt.journal import Journal
from evalkit.jobs.hunt.known import all_signatures, signatures_on
from evalkit.jobs.hunt.outcomes import Outcome, Symptom
from evalkit.jobs.hunt.places import faults_of
from evalkit.jobs.hunt.sightings import Sighting
from evalkit.servers.worker.branches import Branch

BRANCHES = [
    Branch("vllm/entrypoints/openai/serving.py", "serve", 1, 2, "plain"),
    Branch("vllm/tool_parsers/utils.py", "coerce", 1, 2, "plain"),
    Branch("vllm/tool_parsers/a.py", "read", 1, 2, "plain"),
    Branch("vllm/tool_parsers/b.py", "read", 1, 2, "plain"),
    Branch("vllm/renderers/hf.py", "render", 1, 9, "raise"),
]


def sighting(model, suspects, twists=("call",), check="calls", is_contrived=False):
    case = evalkit.Case(id=f"{model}-{check}", model=model, request={"messages": []})
    symptom = Symptom(check, False)
    return Sighting(case, [model], list(twists), symptom, "", symptom.sign.harm, is_contrived, suspects, 1)


def grouped(*sightings, signatures=()):
    faults = faults_of(list(sightings), BRANCHES, Counter({0: 50}), list(signatures))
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


def test_findings_are_bisected_together_and_no_release_is_started_twice():
    since = {"old": 0, "late": 7, "middle": 3, "also-middle": 3}
    cases = [evalkit.Case(id=name, model="glm", request={"messages": []}) for name in since]
    started = []

    def verdicts(asked, release):
        started.append(release)
        good = "unsupported" if int(release) < 3 else "pass"
        return {case.id: "fail" if int(release) >= since[case.id] else good for case in asked}

    assert first_bad(cases, list("01234567"), verdicts) == {
        "old": "0 or earlier",
        "late": "7 (pass on 6)",
        "middle": "3 (unsupported on 2)",
        "also-middle": "3 (unsupported on 2)",
    }
    assert len(started) == len(set(started))


def test_a_journal_survives_half_a_line_and_keeps_no_error(tmp_path):
    failed = Outcome("fail", "wrong", {Symptom("calls", True): "lost"}, (1 << 20_000, 5), {"content": "é"})
    journal = Journal(file := tmp_path / "journal")
    journal.add("failed", failed)
    journal.add("error", Outcome("error", "the worker failed"))
    file.write_bytes(file.read_bytes() + b'{"key": "half')
    Journal(file).add("later", Outcome("pass"))
    assert [Journal(file).get(key) for key in ("failed", "error", "later")] == [failed, None, Outcome("pass")]


@pytest.mark.parametrize(("not_reached", "verdict"), [(["a"], "pass"), (["a", "b"], "inconclusive")])
def test_a_change_that_never_ran_has_not_passed(not_reached, verdict):
    assert Summary({}, [], "0.32.0", 0, {"pass": 9}, {}, 9, [], aimed=Aimed(2, not_reached, [])).verdict == verdict


def test_the_summary_holds_no_key_of_the_server(tmp_path):
    store(tmp_path, Summary({"options": {"api-key": "Zq81hV0pXk2LmN5t"}}, [], None, 0, {}, {}, 0, []), [], set())
    assert "Zq81hV0p" not in (tmp_path / "hunt.json").read_text()
