"""The four founding faults and their fixes, on official releases."""

import pytest

import evalkit
from evalkit.core.paths import CATALOG
from evalkit.servers.builds.resolve import expand_builds

pytestmark = pytest.mark.e2e

MISPLACED = ["no-opener", "fragment-alone", "fragment-joined", "prose-after", "long-prompt", "two-calls", "unended"]
GRAMMARS = ["choice", "word", "json-schema", "language"]


def failing(report, build, patches=()):
    """The ids that fail in a report's folder, less the report's name. Everything else there must pass."""
    trials = evalkit.run(CATALOG / "cases" / report, build, patches=patches).trials
    assert set(trials["verdict"]) <= {"pass", "fail"}, trials["reason"].unique()
    failed = trials[trials["verdict"] == "fail"]
    assert failed.groupby("case", observed=True).size().eq(2).all(), "a fault shows both streamed and not"
    return {case.removeprefix(report).lstrip("-") or "itself" for case in failed["case"]}


@pytest.mark.parametrize(
    ("report", "build", "patches", "expected"),
    [
        ("schema-with-tools", "0.31.0", [], {"strict", "call-wanted"}),
        ("schema-with-tools", "0.32.0", [], {"itself", "strict"}),
        ("schema-with-tools", "0.32.0", ["schema-only-on-auto"], {"call-wanted"}),
        ("completions-grammar", "0.32.0", [], {"itself", *GRAMMARS}),
        ("completions-grammar", "0.32.0", ["completions-skip-gate"], {"open-think"}),
        ("tool-call-in-reasoning", "0.19.0", [], {"itself", *MISPLACED}),
        ("tool-call-in-reasoning", "0.19.0", ["promote-calls-from-reasoning"], set()),
        # Harmony's servers start slowly, and the demo's test shows this fault and its fix too.
        *(
            pytest.param("harmony-structural-tag", "0.19.0", patches, expected, marks=pytest.mark.slow)
            for patches, expected in [
                ([], {"itself", "enforced"}),
                (["enable-in-reasoning"], {"json-schema"}),
                (["structural-tag-skip-gate"], set()),
            ]
        ),
    ],
)
def test_exactly_the_known_cases_fail(report, build, patches, expected):
    assert failing(report, build, patches) == expected


def test_provenance_proves_that_the_patched_file_ran():
    (run,) = evalkit.run("schema-with-tools", "0.32.0", patches="schema-only-on-auto").provenance()
    assert run["patched_files"]["vllm/parser/abstract_parser.py"]["imported"]
    assert run["versions"]["vllm"] == "0.32.0"
    assert {"xgrammar", "torch", "evalkit"} <= run["versions"].keys()
    assert len(run["patch_hashes"]["schema-only-on-auto"]) == 64
    assert run["serve_command"][:2] == ["vllm", "serve"]
    assert (run["tokenizer"], run["seed"]) == ("stand-in", 0)
    assert run["machine"]["cores"] >= 1


def test_the_language_is_as_large_as_the_reported_one():
    grammar = evalkit.load_cases("completions-grammar-language")[0].request["structured_outputs"]["grammar"]
    assert len(grammar.splitlines()) >= 300
    assert grammar.count("::=") >= 75


@pytest.mark.slow
def test_the_worker_drafts_and_obeys_the_mask_on_every_minor_version():
    for build in expand_builds(["0.17.x..latest"]):
        results = evalkit.run(["schema-with-tools-no-tools", "completions-grammar-chat-thinking-off"], build, spec=3)
        assert results.where(case="completions-grammar-chat-thinking-off").verdict == "pass", build
        assert "error" not in set(results.trials["verdict"]), build
