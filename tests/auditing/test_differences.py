import copy

import pytest
from traffic_support import call_reply

from evalkit.analysis.compare.replies import NULL_LEFT_OUT, prompt_differences, reply_differences

BODY = call_reply(reasoning="Hm.", audio=None) | {"id": "chatcmpl-1", "created": 1, "usage": {"prompt_tokens": 9}}


def message(body):
    return body["choices"][0]["message"]


def function(body):
    return message(body)["tool_calls"][0]["function"]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda b: b.update(id="chatcmpl-2", created=2, further=1), None),
        (lambda b: message(b)["tool_calls"][0].update(id="other"), None),
        (lambda b: message(b).pop("audio"), NULL_LEFT_OUT),
        (lambda b: message(b).update(reasoning_content=message(b).pop("reasoning")), "renamed to choices[].message.re"),
        (lambda b: b.pop("usage"), "the field usage is gone"),
        (lambda b: b.update(created="1"), "turns from a number into text"),
        (lambda b: b.update(object="other"), "object has another value"),
        (lambda b: message(b).update(reasoning="Hm.\n"), "the reasoning changes in its white space"),
        (lambda b: function(b).update(arguments='{"city":"Oslo"}'), "arguments change in their white space"),
        (lambda b: function(b).update(arguments='{"city": ["Oslo"]}'), "an argument turns from text into a list"),
        (lambda b: b["choices"][0].update(finish_reason="stop"), "from tool_calls to stop"),
    ],
)
def test_what_a_client_can_see_counts_and_ids_and_times_do_not(change, said):
    change(after := copy.deepcopy(BODY))
    found = reply_differences("chat", *({"status": 200, "deltas": [], "body": body} for body in (BODY, after)))
    assert [said in each.what for each in found] == ([True] if said else [])


def test_a_prompt_may_differ_in_its_date_only():
    def said(first, second):
        return [each.what for each in prompt_differences({"prompt": first}, {"prompt": second})]

    assert said("Today: 2026-01-05. Hi", "Today: 2026-01-06. Hi") == []
    assert said("<user>Hi", "<user>\nHi") == ["the prompt changes in its white space"]
    assert said("<user>Hi", "<user>Ho") == ["the prompt changes"]
