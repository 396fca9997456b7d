import http.server
import threading

import pytest

import evalkit
from evalkit.protocol.validation.judge import Judge, UnjudgedError
from evalkit.running.sweeps.notebooks import execute_notebook, shipped_notebook
from evalkit.sources.suites.json_schema import make_case, schema_request

pytestmark = pytest.mark.e2e
PAIR = {"type": "object", "properties": {"a": {"type": "integer"}, "b": {"type": "integer"}}, "required": ["a", "b"]}


def test_bfcl_passes_a_perfect_model_and_fails_a_wrong_one(glm_server):
    cases = evalkit.load_cases("suite:bfcl/parallel,irrelevance,live_relevance", limit=30)
    right = next(case for case in cases if case.expect.accepted_calls)
    wrong = right.replace(id="wrong", script={"calls": right.script[0].model_dump()["calls"][:1]})
    results = glm_server.run([*cases, wrong], concurrency=8)
    assert results.rates()[["cases", "passed"]].to_numpy().tolist() == [[31, 30]]
    assert results.failures()["check"].tolist() == ["expect.accepted_calls"]


def test_each_way_in_which_a_grammar_can_meet_an_instance(glm_server):
    tests = {
        "allowed": ({"type": "string"}, "a 🦜 of several tokens", True, "pass"),
        "blocked": (PAIR, {"a": 1, "b": "two"}, False, "pass"),
        "order_or_space": (PAIR, {"b": 2, "a": 1}, True, "inconclusive"),
        "too_tight": ({"type": "integer"}, 1.0, True, "fail"),
        # Only the second order of its keys gets through.
        "too_loose": (PAIR | {"dependentRequired": {"a": ["c"]}}, {"b": 2, "a": 1}, False, "fail"),
        "refused": ({"type": "array", "uniqueItems": True}, [1], True, "unsupported"),
    }
    trials = glm_server.run([make_case(name, *test[:3], "glm") for name, test in tests.items()]).trials
    assert trials["outcome"].tolist() == trials["case"].tolist()
    assert trials["verdict"].tolist() == [test[3] for test in tests.values() for _ in ("plain", "streamed")]


def test_the_json_schema_suite_reports_by_keyword(glm_server):
    table = glm_server.run("suite:json-schema/type,required", limit=12, concurrency=4).outcomes("keyword")
    assert table["cases"].sum() == 12
    assert table[["allowed", "blocked"]].sum().min() > 0


def test_a_schema_that_hangs_the_validator_costs_only_its_own_case(glm_server, monkeypatch):
    monkeypatch.setattr("evalkit.running.runner.Judge", lambda: Judge(seconds=1))
    cases = [
        {"id": name, "model": "glm", "script": {"content": f'{{"{"a" * 60}!": 1}}'}}
        | {"request": schema_request(schema, "Write.")}
        for name, schema in [("hangs", {"patternProperties": {"^(a+)+$": {}}}), ("after", {"type": "object"})]
    ]
    assert glm_server.run(cases).trials["verdict"].tolist() == ["inconclusive"] * 2 + ["pass"] * 2


def test_a_remote_reference_is_never_fetched():
    asked = []

    class Listener(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    with http.server.HTTPServer(("127.0.0.1", 0), Listener) as listener:
        threading.Thread(target=listener.serve_forever, daemon=True).start()
        judge = Judge()
        with pytest.raises(UnjudgedError, match="never fetched"):
            judge.problem("json", {"$ref": f"http://127.0.0.1:{listener.server_port}/schema.json"}, "1")
        judge.close()
        listener.shutdown()
    assert asked == []


@pytest.mark.slow
def test_a_request_that_hangs_the_server_costs_only_its_own_case():
    # No schema hangs every release, so an endless script stands in for one.
    endless = {"script": [[{"repeat": "and on "}]], "request": {"messages": [{"role": "user", "content": "Talk."}]}}
    cases = [{"id": "hangs", "model": "glm"} | endless, *evalkit.load_cases("suite:bfcl/irrelevance", limit=60)]
    trials = evalkit.run(cases, "0.32.0", concurrency=2, timeout=15).trials
    assert (
        trials.loc[trials["verdict"] != "pass", ["case", "transport"]].to_numpy().tolist() == [["hangs", "timeout"]] * 2
    )
    assert len(trials) == 122


@pytest.mark.slow
def test_the_three_notebooks_run_with_their_defaults(tmp_path):
    for name in ("suite", "compare", "explore"):
        execute_notebook(shipped_notebook(name), tmp_path / f"{name}.ipynb", {})
        assert "image/png" in (tmp_path / f"{name}.ipynb").read_text()


@pytest.mark.slow
def test_a_request_that_kills_the_engine_costs_only_its_own_case():
    cases = ["json-object-false", *evalkit.load_cases("suite:bfcl/irrelevance", limit=70, model="llama3")]
    trials = evalkit.run(cases, "0.19.0", concurrency=8).trials
    raced = trials["reason"].str.contains("Already borrowed")  # this release's own fault under load
    failed = trials[(trials["verdict"] != "pass") & ~raced]
    assert list(failed["case"]) == ["json-object-false"] * 2
    assert failed["reason"].str.contains("killed the engine").all()
    assert len(trials) == 144
