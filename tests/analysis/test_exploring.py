"""What a notebook shows of results, and what it says of a mistake."""

from collections import Counter

import pytest
from nbconvert.filters.strings import clean_html
from support import chat_case

import evalkit
from evalkit.core.notebook import with_parameters
from evalkit.core.progress import FIRST_START, START, TRIAL, Bar

MARKUP, STREAM_ONLY = "<script>alert(1)</script> $x$", "stop-text-loses-call-after-reasoning"


@pytest.fixture(scope="module")
def results(glm_server):
    hostile = chat_case(f"Hm.</think>{MARKUP}", expect={"content": "Hello."}, id="hostile")
    return glm_server.run(["schema-with-tools", STREAM_ONLY, hostile], repeat=2)


@pytest.mark.e2e
def test_a_trace_is_of_the_trial_that_failed_or_of_the_one_asked_for(results):
    case = STREAM_ONLY
    assert set(results.where(case=case, stream=False).trials["verdict"]) == {"pass"}
    assert results.trace(case).frame.iloc[0][["trial", "verdict"]].tolist() == [f"{case} streamed", "fail"]
    assert results.trace(case, repeat=1, stream=False).frame["trial"][0] == f"{case} repeat 1"


@pytest.mark.e2e
def test_each_failure_opens_beside_another_trial(results):
    shown = {repr(each).split()[1]: repr(each) for each in results.where(verdict="fail").explore()}
    assert "Control schema-with-tools-no-tools (pass)" in shown["schema-with-tools"]
    assert "Not streamed (pass)" in shown[STREAM_ONLY]
    assert all(part in text for text in shown.values() for part in ("Tokens", "Deltas", "Prompt", "Request"))


@pytest.mark.e2e
def test_an_edited_case_stands_beside_its_last_run(glm_server):
    case = evalkit.Case(**chat_case("Hm.</think>Bye.", expect={"content": "Hi."}, id="edited"))
    before, after = glm_server.run(case), glm_server.run(case.replace(script="Hm.</think>Hi."))
    assert repr(after).splitlines()[1].split()[:4] == ["edited", "fail", "pass", "pass"]
    assert "Before (fail)" in repr(after.trial()) and "Bye." in repr(before.trial())


@pytest.mark.e2e
def test_outputs_keep_text_as_text_and_lose_no_tag_in_an_export(results):
    for shown in (results, results.rates("case"), results.trial("hostile"), results.trace(), results.servers()):
        html = shown._repr_html_()
        assert "<script" not in html and clean_html(html).count("&lt;") == html.count("&lt;")
    assert "0.0%" in results.rates()._repr_html_()


@pytest.mark.e2e
@pytest.mark.parametrize("method", ["trace", "detail", "deltas", "trial"])
def test_a_wrong_name_gets_the_right_one(results, method):
    with pytest.raises(evalkit.InputError, match="did you mean 'hostile'"):
        getattr(results, method)("hostle")


def test_a_typo_in_a_case_is_one_line():
    with pytest.raises(evalkit.InputError) as raised:
        evalkit.Case(**chat_case("Hi")).replace(expect={"contnet": "Hi"})
    [line] = raised.value._render_traceback_()
    assert line == "InputError: case case: unknown key 'expect.contnet' (did you mean 'content'?)"


def test_the_api_is_listed():
    assert {"serve", "Case", "plots"} <= set(dir(evalkit)) and all(getattr(evalkit, name) for name in dir(evalkit))


@pytest.mark.parametrize(
    ("message", "spelled"),
    [
        ("run with --concurrency 1 to find it", "run with concurrency=1 to find it"),
        ("such as --build 0.32.0 or --build latest.", 'such as build="0.32.0" or build="latest".'),
        ("(--all replays every one)", "(replay_all=True replays every one)"),
        ("Check --model, its flags and --from.", "Check `model`, its flags and `start`."),
        ("add --option trust-remote-code", 'add options={"trust-remote-code": True}'),
        (
            "the server has no --reasoning-parser or --model-impl",
            "the server has no --reasoning-parser or --model-impl",
        ),
    ],
)
def test_a_notebooks_messages_name_parameters(message, spelled):
    assert with_parameters(message) == spelled


def test_an_estimate_counts_the_servers_that_have_yet_to_start():
    clock = [0.0]
    bar = Bar(Counter({TRIAL: 30, FIRST_START: 1, START: 2}), lambda: clock[0])

    def after(seconds, *step):
        clock[0] += seconds
        bar.advance(*step)
        return bar.seconds_left()

    assert [after(20, FIRST_START), after(10, TRIAL, 10), after(3, START), after(10, TRIAL, 10)] == [None, None, 23, 13]
    clock[0] += 60  # a step that outlasts the estimate
    assert bar.seconds_left() is None and "left" not in str(bar)
