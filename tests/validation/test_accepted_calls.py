import json

import pytest

from evalkit.checks.accepted_calls import unaccepted
from evalkit.formats.expect import AcceptedCall
from evalkit.protocol.endpoints.reply import ToolCall

BOOK = AcceptedCall(
    name="book",
    arguments={"city": ["New York, NY", "NYC"], "nights": [1], "rooms": ["", [{"beds": [2], "view": ["", "sea"]}]]},
)


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ({"nights": 1, "city": "new york ny"}, None),
        ({"city": "NYC", "nights": 1, "rooms": [{"beds": 2}]}, None),
        ({"city": "Boston", "nights": 1}, 'city is "Boston"'),
        ({"city": "NYC"}, "nights is missing"),
        ({"city": "NYC", "nights": "1"}, 'nights is "1"'),
        ({"city": "NYC", "nights": True}, "nights is true"),
        ({"city": "NYC", "nights": 1, "pets": 0}, "pets is not an accepted argument"),
        ({"city": "NYC", "nights": 1, "rooms": [{"view": "sea"}]}, "rooms is"),
        ([], "not a JSON object"),
    ],
)
def test_arguments(arguments, problem):
    found = unaccepted([BOOK], [ToolCall("book", json.dumps(arguments))])
    assert found is None if problem is None else problem in found


def test_a_call_that_suits_two_answers_is_left_for_the_one_that_needs_it():
    accepted = [AcceptedCall(name="f", arguments={"n": choices}) for choices in ([1, 2], [1])]
    assert unaccepted(accepted, [ToolCall("f", '{"n": 1}'), ToolCall("f", '{"n": 2}')]) is None


@pytest.mark.parametrize(
    ("choices", "arguments", "is_accepted"),
    [
        ([1], '{"n": "bad", "n": 1}', False),
        ([1], '{"n": 1, "n": 1}', True),
        ([0.1], '{"n": 0.10}', True),
        (["", 1], '{"n": ""}', False),
        (["", None], '{"n": ""}', False),
        (["", "text"], '{"n": ""}', True),
    ],
)
def test_repeated_keys_fractions_and_the_empty_string(choices, arguments, is_accepted):
    problem = unaccepted([AcceptedCall(name="f", arguments={"n": choices})], [ToolCall("f", arguments)])
    assert (problem is None) == is_accepted


def test_calls_may_come_in_any_order_but_each_only_once():
    accepted = [AcceptedCall(name="f", arguments={"n": [n]}) for n in (1, 2)]
    one, two = ToolCall("f", '{"n": 1}'), ToolCall("f", '{"n": 2}')
    assert unaccepted(accepted, [two, one]) is None
    assert "n is 1" in unaccepted(accepted, [one, one])
    assert "should call" in unaccepted(accepted, [one, two, two])
    assert 'names "g"' in unaccepted(accepted, [one, ToolCall("g", '{"n": 2}')])
