import pytest

from evalkit.analysis.bugs.contrast import contrast, marked_against
from evalkit.core import Finding, FullRow


def row(failures=(), calls=(), findings=(), **fields):
    plain = {"status": 200, "scripted": True, "turns": 1, "verdict": "pass", "failures": dict(failures)}
    tool_calls = [{"name": "f", "arguments": arguments} for arguments in calls]
    return FullRow.model_construct(**plain | fields, findings=findings, tool_calls=tool_calls)


def marks(lines):
    return {line.field: line.got.mark for line in lines if line.got.mark}


@pytest.mark.parametrize(
    ("text", "other", "shown"),
    [
        ("It is Oslo.", "It is Osaka.", ("It is ", "Oslo", ".")),
        ("<|x|>{}", "{}", ("", "<|x|>", "{}")),
        ('{"a": 1', '{"a": 1}', ('{"a": 1', "(ends)", "")),
        ("", "Hello", ("", "(nothing)", "")),
        ("same", "same", ("same", "", "")),
    ],
)
def test_the_first_difference_is_marked(text, other, shown):
    assert marked_against(text, other) == shown


def test_a_late_difference_stays_in_sight():
    assert marked_against("a " * 9000 + "b" + " c" * 9000, "a " * 9000 + "x" + " c" * 9000).mark == "b"


def test_what_the_checks_let_pass_is_not_marked():
    expect = {"content": {"json": {"a": 1, "b": 2}}, "reasoning": "Hm.", "finish_reason": "stop"}
    expect["tool_calls"] = [{"name": "f", "arguments": {"x": 1, "y": 2}}, {"name": "f"}]
    texts = {"content": '{"b":2.0,"a":1}', "reasoning": "\nHm.\n", "finish_reason": "length"}
    trial = row({"expect.finish_reason": "…"}, ['{"y":2, "x":1.0}', '{"z": 3}'], **texts)
    assert marks(contrast(trial, {"expect": expect}, None)) == {"finish_reason": "length"}


def test_a_twin_shows_the_difference_but_a_control_is_another_request():
    trial, other = row({"protocol": "no role"}, content="Yes, sir."), row(content="Yes, madam.")
    assert marks(contrast(trial, {}, other)) == {"content": "sir"}
    assert marks(contrast(trial, {}, other, is_control=True)) == {"protocol": "no role"}


def test_a_leaked_marker_is_marked_where_nothing_was_expected():
    trial = row(
        {"markers": '</think> leaked into content: "a</think>b"'},
        findings=[Finding("leaked", "content", wanted="</think>")],
        content="a</think>b",
    )
    assert marks(contrast(trial, {}, None)) == {"content": "</think>"}


def test_the_last_reply_is_not_held_to_what_another_step_expects():
    case = {"expect": {"content": "One"}, "steps": [{"expect": {"content": "Two"}}]}
    early, late = (
        row({"expect.content": f"step {n}: wrong"}, findings=[Finding("differs", step=n)], content="Three", turns=2)
        for n in (1, 2)
    )
    assert marks(contrast(early, case, None)) == {"expect.content": "step 1: wrong"}
    assert contrast(late, case, None)[0].expected.mark == "Two"
