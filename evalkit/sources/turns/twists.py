"""The ways in which a turn can differ from a plain answer. An example is a list of them.

The kinds that are left once an example has been shrunk name its cause.
"""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, get_args

from evalkit.models.templates.samples import USUAL_SWITCH
from evalkit.sources.turns.abilities import Abilities
from evalkit.sources.turns.public_schemas import public_schemas

DRAFT_TOKENS = 7
Group = Literal[
    "shape",
    "endpoint",
    "request",
    "conversation",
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
    "slip",
    "grammar",
    "engine",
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
    is_contrived: bool = False
    """A model would rarely write it, or a client rarely send it."""
    usual: int = 1
    """How many of the values an audit and the round trip try."""


_SEVEN, _LIST, _NULLABLE = (Twist("integer", 7),), (Twist("array", 1),), (Twist("nullable", "anyOf"),)
_ONE_DELTA, _JSON_ANSWER = (Twist("deltas", [1000]),), (Twist("json-answer", "json_schema"),)
_PLACES: dict[Group, str] = {"reasoning": "the reasoning", "prose": "the prose", "value": "a string value"}
_ANYWHERE = ("middle", "end", "start", "alone")
TEXTS: dict[str, tuple[str, tuple[str, ...], list[str]]] = {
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
CODE = 'def show(rows):\n    for row in rows[:3]:\n        print(f"{row[\'id\']}: <b>\\n")\n    return {"n": 3}'
PLAIN_CODE = 'def greet(name):\n    if len(name) < 2:\n        return {"error": \'short\'}\n    print("Hi,\\n" + name)'
_ODD_FIELDS = [{"json_object": False}, {"choice": []}, {"regex": ""}, {"json": {}}, {"grammar": ""}, {"regex": "("}]
_ENGINE_SETTINGS = [{"async-scheduling": False}, {"enable-prefix-caching": False}, {"long-prefill-token-threshold": 7}]
_SAMPLING = [{"logprobs": True, "top_logprobs": 2}, {"min_tokens": 2}, {"bad_words": ["zebra"]}, {"seed": 1}]
_EARLIER_CALL = (Twist("history", "call"),)
KINDS: dict[str, Kind] = {
    "call": Kind("shape", "a call", [None]),
    "json-answer": Kind("shape", "an answer under a JSON constraint", ["json_schema", "json_object", "json"]),
    "text-constraint": Kind("shape", "an answer under a constraint", ["choice", "regex", "grammar"], _JSON_ANSWER),
    "odd-field": Kind("shape", "an empty or broken constraint", _ODD_FIELDS, is_contrived=True),
    "responses": Kind("endpoint", "the Responses API", [None]),
    "messages": Kind("endpoint", "the Messages API", [None]),
    "completions": Kind("endpoint", "the completions API", [None]),
    "tools-offered": Kind("request", "tools on offer", ["auto", "none"]),
    "history": Kind("conversation", "an earlier turn", ["answer", "call"]),
    "earlier-calls": Kind("conversation", "two earlier calls", [None], _EARLIER_CALL),
    "earlier-prose": Kind("conversation", "prose beside an earlier call", [None], _EARLIER_CALL),
    "earlier-reasoning": Kind("conversation", "reasoning before an earlier call", [None], _EARLIER_CALL),
    "result-parts": Kind("conversation", "a tool's result in parts", [None], _EARLIER_CALL),
    "text-parts": Kind("conversation", "a message in parts", [None]),
    "system": Kind("conversation", "a system message", ["system", "developer"]),
    "follow-up": Kind("conversation", "a turn that carries on from the reply", [None]),
    "stored-follow-up": Kind("conversation", "previous_response_id", [None], (Twist("follow-up"),)),
    "choices": Kind("request", "two choices", [2]),
    "unmet-stop": Kind("request", "a stop text that is never written", ["END OF THE REPORT", "\nObservation:", "<|x"]),
    "thinking-off": Kind("request", "thinking off", [None]),
    "no-effort": Kind("request", "thinking off by the API's own field", [None], (Twist("thinking-off"),)),
    "null-fields": Kind("request", "optional fields set to null", [None]),
    "thinking-on": Kind("request", "thinking on", [None]),
    "empty-reasoning": Kind("request", "empty reasoning", [None]),
    "no-reasoning-block": Kind("request", "no reasoning block at all", [None], is_contrived=True),
    "hidden-reasoning": Kind("request", "include_reasoning off", [None]),
    "call-for-answer": Kind("request", "a model that would rather call a tool", [None]),
    "prose": Kind("call", "prose before the call", [None]),
    "further-call": Kind("calls", "several calls", ["other tool", "same call", "first", "no arguments"]),
    "no-arguments": Kind("call", "no arguments", [None]),
    "tool-name": Kind(
        "call", "an unusual tool name", ["get-weather", "getWeather2", "get_time_zone", "mcp__a__b", "f"]
    ),
    "required": Kind("call", "tool_choice required", [None]),
    "named": Kind("call", "a named tool_choice", [None], (Twist("required"),)),
    "reluctant": Kind("call", "a model that would rather answer", [None]),
    "no-parameters": Kind("call", "a tool with no schema", [None], (Twist("no-arguments"),)),
    "strict": Kind("call", "strict tools", [None]),
    "single-call": Kind("call", "parallel_tool_calls off", [None], (Twist("strict"),)),
    "further-argument": Kind("count", "several arguments", [None]),
    "key": Kind("key", "an unusual key", ["user-id", "a.b", "größe", "$top", "X"]),
    "call-word-key": Kind("key", "a key that calls use too", ["name", "arguments", "parameters", "type", "id"]),
    "integer": Kind("type", "a value that is not a string", [7, 0, -12, 1234567, 2**53 + 1]),
    "fraction": Kind("type", "a fraction", [1.5, 108.2, -108.25, 2.0, 1e-07, 1e21], _SEVEN),
    "boolean": Kind("type", "a boolean", [True, False], _SEVEN),
    "null": Kind("type", "a null", [None], _SEVEN),
    "empty-container": Kind("type", "an empty list or object", [[], {}], _SEVEN),
    "empty-string": Kind("type", "an empty string", [""]),
    "long-string": Kind("type", "a long string", [" ".join(f"word{number}" for number in range(40))]),
    "huge-string": Kind("type", "a string of 9 KB", ["responsibilities " * 530 + "end"]),
    "code": Kind("type", "source code as a value", [CODE, PLAIN_CODE]),
    "literal-string": Kind(
        "type",
        "a string that reads as another type",
        ["7", "007", "None", "1.50", "1e3", "true", "null", "none", "[1, 2]", '{"a": 1}', "NaN"],
        usual=3,
    ),
    "array": Kind("nesting", "a list", [1, 2], _SEVEN),
    "object": Kind("nesting", "a nested object", ["inner", "name", "arguments"], _SEVEN + _LIST),
    "open-object": Kind("nesting", "an object with free keys", [False, True], (Twist("object", "inner"),)),
    "optional": Kind("schema", "an optional parameter", [None]),
    "pattern": Kind("schema", "a pattern or a length", [{"pattern": "^[A-Za-z]+$"}, {"minLength": 2, "maxLength": 30}]),
    "bounds": Kind("schema", "a bounded number", [None]),
    "ref": Kind("schema", "a schema behind $ref", ["$defs", "definitions"]),
    "nullable": Kind("schema", "a nullable schema", ["anyOf", "oneOf", "type list"]),
    "union": Kind("schema", "a union schema", ["string", "integer", "boolean"], _NULLABLE),
    "enum": Kind("schema", "an enum schema", ["enum"]),
    "const": Kind("schema", "a const schema", ["const"]),
    "all-of": Kind("schema", "an allOf schema", [None], _NULLABLE),
    "untyped": Kind("schema", "a schema with no type", [None]),
    "call-in-reasoning": Kind("slip", "a call inside the reasoning", [None]),
    "unclosed-reasoning": Kind("slip", "reasoning that is never closed", [None], is_contrived=True),
    "prose-after": Kind("slip", "prose after the call", [None]),
    "call-under-none": Kind("slip", "a call under tool_choice none", [None]),
    "lost-marker": Kind("slip", "a marker left out", list(range(5)), is_contrived=True),
    "break-after-marker": Kind("slip", "a line break after a marker", list(range(3)), is_contrived=True),
    "guidance": Kind("grammar", "the guidance backend", [None]),
    "beside-guidance": Kind("grammar", "a value that the guidance backend allows", [None]),
    "engine-setting": Kind("engine", "another engine setting", _ENGINE_SETTINGS),
    "neighbour": Kind("engine", "another request in the batch", [None]),
    "sampling": Kind("engine", "a sampling parameter", _SAMPLING),
    "deltas": Kind(
        "timing", "several tokens in a delta", [[1000], [2], [3], [5], [1, 1000], [1, 2], [4, 1, 7], [20]], usual=3
    ),
    "stop": Kind("timing", "a stop text", ["sunny", "see", "Oslo", "look", "city", "."]),
    "late-limit": Kind("timing", "a token limit near the end", [0, 4, 16]),
    "reasoning-limit": Kind("timing", "a token limit inside the reasoning", ["me"]),
    "limit": Kind("timing", "a token limit", list(range(1, 49))),
    "drafts": Kind("timing", "draft tokens", [{}, {"accuracy": 0.7}, {"accuracy": 0.4}, *_PLACED_DRAFTS], _ONE_DELTA),
}


class Repertoire:
    """The kinds of twist that one family's format can spell."""

    def __init__(self, abilities: Abilities, without: Collection[str] = ()) -> None:
        """`without` names kinds or groups to leave out."""
        self.abilities = abilities
        texts = TEXTS | {"near-marker": ("the start of a marker in", _ANYWHERE, abilities.near_markers[:24])}
        kinds = KINDS | {
            f"{place}-{name}": Kind(
                place,
                f"{phrase} {_PLACES[place]}",
                # Reasoning keeps its own words, by which it is found in what a template wrote.
                [(piece, at) for piece in pieces for at in positions if (place, at) != ("reasoning", "alone")],
                is_contrived=name == "call-words",
            )
            for name, (phrase, positions, pieces) in texts.items()
            for place in _PLACES
        }
        quoted = [(marker, "middle") for marker in abilities.quotable_markers]
        kinds["value-marker"] = Kind("value", "a marker inside a string value", quoted, is_contrived=True)
        public = [] if {"public-schema", "schema"} & {*without} else list(public_schemas())
        kinds["public-schema"] = Kind("schema", "a schema of the JSON Schema Test Suite", public, is_contrived=True)
        wanted = {name: kind for name, kind in kinds.items() if name not in without and kind.group not in without}
        self.kinds = {name: kind for name, kind in wanted.items() if kind.values and self._can_spell(name, kind)}

    def _can_spell(self, name: str, kind: Kind) -> bool:
        can = self.abilities
        if kind.group == "reasoning" or name in (
            "empty-reasoning",
            "no-reasoning-block",
            "hidden-reasoning",
            "reasoning-limit",
        ):
            return can.reasons
        needs = {
            **dict.fromkeys(
                ("call", "call-for-answer", "tools-offered", "history", "earlier-prose", "result-parts"), can.calls
            ),
            "prose": can.marks_calls,
            **dict.fromkeys(("further-call", "earlier-calls"), can.several_calls),
            **dict.fromkeys(("prose-after", "lost-marker", "break-after-marker"), bool(can.call_markers)),
            "earlier-reasoning": can.calls and can.reasons,
            "call-in-reasoning": can.marks_calls and can.reasons,
            "unclosed-reasoning": can.reasons and bool(can.profile.reasoning_end),
            "thinking-off": can.can_stop_thinking,
            "no-effort": can.can_stop_thinking and can.thinking.switch is USUAL_SWITCH,
            "thinking-on": can.can_start_thinking,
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
        plainest = [Twist(twist.kind, kind.values[0], twist.slot)] if twist.value != kind.values[0] else []
        return [other for other in others if other.kind in self.kinds] + plainest

    def in_order(self, kinds: frozenset[str]) -> list[str]:
        return [name for name in self.kinds if name in kinds]


def twist_names() -> list[str]:
    """Of every kind and group that some family has."""
    texts = [f"{place}-{name}" for place in _PLACES for name in (*TEXTS, "near-marker")]
    return [*get_args(Group), *KINDS, *texts, "value-marker", "public-schema"]


def kinds_of(example: Example) -> frozenset[str]:
    return frozenset(twist.kind for twist in example)


def without(example: Example, index: int) -> Example:
    return example[:index] + example[index + 1 :]
