import json

import pytest

from evalkit.endpoints.reply import ToolCall
from evalkit.formats.expect import AcceptedCall
from evalkit.validation.accepted_calls import unaccepted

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


def test_calls_may_come_in_any_order_but_each_only_once():
    accepted = [AcceptedCall(name="f", arguments={"n": [n]}) for n in (1, 2)]
    one, two = ToolCall("f", '{"n": 1}'), ToolCall("f", '{"n": 2}')
    assert unaccepted(accepted, [two, one]) is None
    assert "n is 1" in unaccepted(accepted, [one, one])
    assert "should call" in unaccepted(accepted, [one, two, two])
    assert 'names "g"' in unaccepted(accepted, [one, ToolCall("g", '{"n": 2}')])
