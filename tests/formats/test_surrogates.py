import json

import pytest

from evalkit.formats.yaml_dialect import dump_yaml, parse_yaml


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (r'"a \ud83d\ude00\uD83D\uDE01"', "a 😀😁"),
        (r'{"\ud83d\ude00": ["\ud83d\ude00"]}', {"😀": ["😀"]}),
        (r'"\ude00\ud83d"', "\ude00\ud83d"),
        (r'"\ud83d\ud83d\ude00"', "\ud83d😀"),
    ],
)
def test_surrogates_read_as_in_json(text, value):
    assert parse_yaml(text) == json.loads(text) == value
    assert parse_yaml(dump_yaml(value)) == value


def test_single_quotes_have_no_escapes():
    assert parse_yaml(r"'\ud83d\ude00'") == r"\ud83d\ude00"
