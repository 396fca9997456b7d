import pytest
from pydantic import ValidationError

import evalkit
from evalkit.checks import CHECKS
from evalkit.core import Finding
from evalkit.formats.build_wide import BuildWide
from evalkit.running.known_faults import BUILD_WIDE_CASES, excuses_for
from evalkit.running.trial import Trial

NO_ROLE = Finding("missing", "message_start: message.role")
GREETING = {
    "id": "greeting",
    "model": "glm",
    "endpoint": "messages",
    "request": {"messages": [{"role": "user", "content": "Hello."}], "max_tokens": 50},
    "script": [{"reasoning": "Greet.", "content": "Hello."}],
}


def trial_with(finding, version="0.22.1", check="protocol", **changes):
    case = evalkit.Case(**GREETING | changes)
    trial = Trial(case, stream=True, repeat=0, excuses=excuses_for(case, version))
    trial.fail(check, finding._replace(turn=2))
    return trial


def test_a_known_fault_is_noted_once_and_hides_no_other_finding():
    trial = trial_with(NO_ROLE)
    trial.fail("protocol", Finding("missing", "message_start: message.type"))
    assert (trial.verdict, trial.known_faults) == ("pass", ["messages-start-without-role"])
    trial.fail("protocol", Finding("missing", "message_start: message.id"))
    assert (trial.verdict, trial.reason) == ("fail", "message_start: message.id is missing")


@pytest.mark.parametrize(
    "difference",
    [
        {"version": "0.24.0"},
        {"version": None},
        {"version": "dev"},
        {"check": "sdk"},
        {"endpoint": "chat"},
        {"id": "messages-start-without-role"},
        {"finding": NO_ROLE._replace(kind="empty")},
    ],
    ids=str,
)
def test_an_excuse_is_narrow(difference):
    trial = trial_with(**{"finding": NO_ROLE} | difference)
    assert (trial.verdict, trial.known_faults) == ("fail", [])


@pytest.mark.parametrize(
    ("version", "is_covered"),
    [("0.19.1", False), ("0.20.0rc1", True), ("0.23.0+cu129", True), ("0.24.0.dev7+gabc", True), ("0.24.1rc1", False)],
)
def test_a_commits_build_may_have_the_faults_of_the_releases_around_it(version, is_covered):
    assert BuildWide(versions=">=0.20,<0.24", check="protocol").covers(version) == is_covered


@pytest.mark.parametrize(("parser", "verdict"), [("deepseek_r1", "pass"), ("glm45", "fail"), ("", "fail")])
def test_a_parsers_fault_excuses_no_other_parser(parser, verdict):
    case = evalkit.Case(**GREETING | {"endpoint": "chat"})
    trial = Trial(case, stream=False, repeat=0, excuses=excuses_for(case, "0.35.0", (parser,)))
    trial.fail("usage", Finding("reasoning_not_counted", "usage", got="Greet."))
    assert trial.verdict == verdict


@pytest.mark.parametrize("wrong", [{"versions": "0.20"}, {"versions": " "}, {"place": "("}], ids=str)
def test_a_bad_record_is_refused(wrong):
    with pytest.raises(ValidationError):
        BuildWide(**{"versions": "<0.24", "check": "protocol", "finding": "x"} | wrong)


def test_each_build_wide_case_names_a_check_and_its_place_in_vllm():
    for case in evalkit.load_cases(BUILD_WIDE_CASES):
        assert case.build_wide.check in CHECKS, case.id
        assert "vllm/entrypoints/" in case.notes, case.id


@pytest.mark.e2e
def test_on_a_real_server_only_the_faults_own_case_fails(glm_server):
    fault = "messages-thinking-starts-unsigned"
    results = glm_server.run([fault, GREETING | {"id": "dependent", "controls": [GREETING]}])
    streamed = results.where(stream=True).trials.set_index("case")
    assert streamed["verdict"].to_dict() == {fault: "fail", "greeting": "pass", "dependent": "pass"}
    assert fault in streamed.loc["dependent", "known_faults"]
    assert f"Known faults of 0.32.0, which fail only their own cases: {fault} (2 trials)." in repr(results.table())
