"""The ways in which an example can differ from a plain answer. An example is a list of them.

The kinds that are left once an example has been shrunk name its cause.
"""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from evalkit.hunt.abilities import Abilities

DRAFT_TOKENS = 7
Group = Literal[
    "shape",
    "request",
    "call",
    "calls",
    "reasoning",
    "prose",
    "count",
    "key",
    "type",
    "value",
    "nesting",
    "schema",
    "timing",
]
ARGUMENT_GROUPS: tuple[Group, ...] = ("count", "key", "type", "value", "nesting", "schema")


@dataclass(frozen=True)
class Twist:
    kind: str
    value: Any = None
    slot: int = 0  # which argument it changes, if its group is one of ARGUMENT_GROUPS


Example = tuple[Twist, ...]


class Kind(NamedTuple):
    group: Group
    phrase: str
    """How a finding's title names it."""
    values: list[Any]
    """The plainest comes first."""
    plainer: tuple[Twist, ...] = ()
    """Twists of other kinds that often meet the same fault. Trying them keeps one cause from becoming many."""


_SEVEN, _LIST, _NULLABLE = (Twist("integer", 7),), (Twist("array", 1),), (Twist("nullable", "anyOf"),)
_ONE_DELTA, _JSON_ANSWER = (Twist("deltas", [1000]),), (Twist("json-answer", "json_schema"),)
_PLACES: dict[Group, str] = {"reasoning": "the reasoning", "prose": "the prose", "value": "a string value"}
_ANYWHERE = ("middle", "end", "start", "alone")
_TEXTS: dict[str, tuple[str, tuple[str, ...], list[str]]] = {
    "edge-space": ("white space at an end of", ("end", "start", "alone"), [" ", "\n", "\t", "\n\n", "    ", "\r\n"]),
    "inner-space": ("white space inside", ("middle",), ["\n", "  ", "\t", "\n\n", "\r\n", "\n    ", "\u00a0"]),
    "unicode": ("non-ASCII text in", _ANYWHERE, ["é", "東京", "🙂", "👩‍🔬", "e\u0301", "שלום", "a\u2028b", "𝒳"]),
    "quote": ("quotes in", _ANYWHERE, ['"', "'", '"hi"', "```", '""']),
    "backslash": ("a backslash in", _ANYWHERE, ["\\", "\\n", '\\"', "\\\\", "\\u00e9", "C:\\temp"]),
    "bracket": ("brackets in", _ANYWHERE, ["}", "{", "]", "[", "{}", "}}", "(", ")", '{"a": 1}']),
    "punctuation": ("punctuation in", _ANYWHERE, [",", ":", ";", "; ", "=", ">", "|", "&amp;", "%s", "$1"]),
    "tag": ("an HTML tag in", _ANYWHERE, ["<b>", "</b>", "<a href=x>y</a>", "<br/>", "<!-- c -->"]),
    "call-words": ("the words of a call in", _ANYWHERE, ['"name": "x"', '"arguments": ', "functions.", "assistant"]),
}
_PLACED_DRAFTS = [
    {"place": {"token": token, "slot": slot}}
    for token in ("reasoning_end", "eos", "forbidden")
    for slot in (1, 2, 4, DRAFT_TOKENS)
]
_COMMON: dict[str, Kind] = {
    "call": Kind("shape", "a call", [None]),
    "json-answer": Kind("shape", "an answer under a JSON constraint", ["json_schema", "json_object", "json"]),
    "text-constraint": Kind("shape", "an answer under a constraint", ["choice", "regex", "grammar"], _JSON_ANSWER),
    "tools-offered": Kind("request", "tools on offer", ["auto", "none"]),
    "history": Kind("request", "an earlier turn", ["answer", "call"]),
    "thinking-off": Kind("request", "thinking off", [None]),
    "empty-reasoning": Kind("request", "empty reasoning", [None]),
    "hidden-reasoning": Kind("request", "include_reasoning off", [None]),
    "prose": Kind("call", "prose before the call", [None]),
    "further-call": Kind("calls", "several calls", ["other tool", "same call", "first", "no arguments"]),
    "no-arguments": Kind("call", "no arguments", [None]),
    "tool-name": Kind(
        "call", "an unusual tool name", ["get-weather", "getWeather2", "get_time_zone", "mcp__a__b", "f"]
    ),
    "required": Kind("call", "tool_choice required", [None]),
    "named": Kind("call", "a named tool_choice", [None], (Twist("required"),)),
    "strict": Kind("call", "strict tools", [None]),
    "single-call": Kind("call", "parallel_tool_calls off", [None], (Twist("strict"),)),
    "further-argument": Kind("count", "several arguments", [None]),
    "key": Kind("key", "an unusual key", ["user-id", "a.b", "größe", "$top", "X"]),
    "call-word-key": Kind("key", "a key that calls use too", ["name", "arguments", "parameters", "type", "id"]),
    "integer": Kind("type", "a value that is not a string", [7, 0, -12, 1234567, 2**53 + 1]),
    "fraction": Kind("type", "a fraction", [1.5, 108.2, -0.25, 2.0, 1e-07, 1e21], _SEVEN),
    "boolean": Kind("type", "a boolean", [True, False], _SEVEN),
    "null": Kind("type", "a null", [None], _SEVEN),
    "empty-container": Kind("type", "an empty list or object", [[], {}], _SEVEN),
    "empty-string": Kind("type", "an empty string", [""]),
    "long-string": Kind("type", "a long string", [" ".join(f"word{number}" for number in range(40))]),
    "literal-string": Kind(
        "type",
        "a string that reads as another type",
        ["7", "007", "1.50", "1e3", "true", "null", "None", "[1, 2]", '{"a": 1}', "NaN"],
    ),
    "array": Kind("nesting", "a list", [1, 2], _SEVEN),
    "object": Kind("nesting", "a nested object", ["inner", "name", "arguments"], _SEVEN + _LIST),
    "ref": Kind("schema", "a schema behind $ref", ["$defs", "definitions"]),
    "nullable": Kind("schema", "a nullable schema", ["anyOf", "oneOf", "type list"]),
    "union": Kind("schema", "a union schema", ["string", "integer", "boolean"], _NULLABLE),
    "enum": Kind("schema", "an enum schema", ["enum"]),
    "const": Kind("schema", "a const schema", ["const"]),
    "all-of": Kind("schema", "an allOf schema", [None], _NULLABLE),
    "untyped": Kind("schema", "a schema with no type", [None]),
    "deltas": Kind("timing", "several tokens in a delta", [[1000], [2], [3], [5], [1, 1000], [1, 2], [4, 1, 7], [8]]),
    "limit": Kind("timing", "a token limit", list(range(1, 49))),
    "drafts": Kind("timing", "draft tokens", [{}, {"accuracy": 0.7}, {"accuracy": 0.4}, *_PLACED_DRAFTS], _ONE_DELTA),
}


class Repertoire:
    """The kinds of twist that one family's format can spell."""

    def __init__(self, abilities: Abilities) -> None:
        self.abilities = abilities
        texts = _TEXTS | {"near-marker": ("the start of a marker in", _ANYWHERE, abilities.near_markers[:24])}
        kinds = _COMMON | {
            f"{place}-{name}": Kind(place, f"{phrase} {_PLACES[place]}", [(t, p) for t in pieces for p in positions])
            for name, (phrase, positions, pieces) in texts.items()
            for place in _PLACES
        }
        quoted = [(marker, "middle") for marker in abilities.quotable_markers]
        kinds["value-marker"] = Kind("value", "a marker inside a string value", quoted)
        self.kinds = {name: kind for name, kind in kinds.items() if kind.values and self._can_spell(name, kind)}

    def _can_spell(self, name: str, kind: Kind) -> bool:
        can = self.abilities
        if kind.group == "reasoning" or name in ("empty-reasoning", "hidden-reasoning"):
            return can.reasons
        needs = {
            "call": can.calls,
            "tools-offered": can.calls,
            "history": can.calls,
            "prose": can.marks_calls,
            "further-call": can.several_calls,
            "thinking-off": can.can_stop_thinking,
        }
        return needs.get(name, True)

    def named(self, group: Group) -> list[str]:
        return [name for name, kind in self.kinds.items() if kind.group == group]

    def group_of(self, twist: Twist) -> Group:
        return self.kinds[twist.kind].group

    def plainer_than(self, twist: Twist) -> list[Twist]:
        kind = self.kinds[twist.kind]
        others = [Twist(other.kind, other.value, twist.slot) for other in kind.plainer]
        if kind.group in _PLACES and not twist.kind.endswith("-space") and twist.value[0].endswith(" "):
            others.append(Twist(f"{kind.group}-edge-space", (" ", "end"), twist.slot))
        return others + ([Twist(twist.kind, kind.values[0], twist.slot)] if twist.value != kind.values[0] else [])

    def in_order(self, kinds: frozenset[str]) -> list[str]:
        return [name for name in self.kinds if name in kinds]


def kinds_of(example: Example) -> frozenset[str]:
    return frozenset(twist.kind for twist in example)


def without(example: Example, index: int) -> Example:
    return example[:index] + example[index + 1 :]
