"""Each thing that can grow, at two sizes, each held to a tenth of itself."""

import json
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from evalkit.formats import Call, Case, Turn
from evalkit.formats.cost import FRESH
from evalkit.models.profile import load_model
from evalkit.models.templates.prompt import function_tool
from evalkit.models.thinking import Thinking
from evalkit.sources.suites.round_trip import Variant, written_turn
from evalkit.sources.suites.selection import Selection
from evalkit.sources.turns.named import EXAMPLES

_WORDS = ["so", "we", "go", "on", "to", "the", "next", "part", "of", "it"]  # each is one token in any vocabulary
_ASKED = [{"role": "user", "content": "Go on."}]
_TEXT: dict[str, Any] = {"type": "string"}
_ROOM = 20_000  # tokens
_WAIVED = dict.fromkeys(("usage", "streaming"), "This suite is about what a reply costs.")


class Sized(NamedTuple):
    request: dict[str, Any]
    turn: Turn


def _words(count: int) -> str:
    return " ".join(_WORDS[number % len(_WORDS)] for number in range(count))


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "additionalProperties": False}


def _held_to(schema: dict[str, Any]) -> dict[str, Any]:
    return {"response_format": {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}}


def _argument(size: int) -> Sized:
    call = Call(name="write", arguments={"text": _words(size)})
    return Sized({"tools": [function_tool("write", _object({"text": _TEXT}))]}, Turn(calls=[call]))


def _turns(size: int) -> Sized:
    earlier = [{"role": role, "content": _words(10)} for _ in range(size) for role in ("user", "assistant")]
    return Sized({"messages": earlier + _ASKED}, Turn(content=_words(20)))


def _tools(size: int) -> Sized:
    tools = [function_tool(f"tool_{number}", _object({f"text_{FRESH}": _TEXT})) for number in range(size)]
    return Sized({"tools": tools}, Turn(content=_words(20)))


def _schema(size: int) -> Sized:
    parts = {
        f"part_{number}": _object({f"text_{FRESH}": _TEXT}) | {"type": ["object", "null"]} for number in range(size)
    }
    return Sized(_held_to(_object(parts) | {"required": list(parts)}), Turn(content=json.dumps(dict.fromkeys(parts))))


def _choice_among(size: int) -> Sized:
    """The time to compile it grows with the square of its size."""
    items = [FRESH, *(f"item number {number}" for number in range(size))]
    return Sized(_held_to({"enum": items}), Turn(content='"item number 0"'))


_UNDER_A_SCHEMA = _held_to(_object({"done": {"type": "boolean"}}))
_GROWING: dict[str, tuple[int, Callable[[int], Sized]]] = {
    "answer": (6000, lambda size: Sized({}, Turn(content=_words(size)))),
    "reasoning": (6000, lambda size: Sized({}, Turn(reasoning=_words(size), content="Done."))),
    "reasoning-under-schema": (
        6000,
        lambda n: Sized(_UNDER_A_SCHEMA, Turn(reasoning=_words(n), content='{"done": true}')),
    ),
    "argument": (6000, _argument),
    "prompt": (
        50_000,
        lambda n: Sized({"messages": [{"role": "user", "content": _words(n)}]}, Turn(content=_words(20))),
    ),
    "turns": (1000, _turns),
    "tools": (300, _tools),
    "schema": (200, _schema),
}
_STALL, _SLOW_SIZE = "slow-grammar", 8000


def cases(selection: Selection) -> Iterator[Case]:
    profile = load_model(selection.model)
    settings = Thinking.of(profile).usual_settings
    thought = written_turn(profile, Variant(EXAMPLES["answer"], settings))[0].reasoning
    common = {"messages": _ASKED, "max_tokens": _ROOM} | ({"chat_template_kwargs": settings} if settings else {})

    def case(id_: str, title: str, sizes: tuple[Sized, Sized], tags: dict[str, str], stalls: bool = False) -> Case:
        own, twin = ({"request": common | each.request, "script": _script(each.turn, thought)} for each in sizes)
        keys = {
            "cost": {"against": twin, "stalls": stalls},
            "tags": {"suite": selection.suite} | tags,
            "waive": _WAIVED,
        }
        return Case.model_validate({"id": id_, "title": title, "model": selection.model} | own | keys)

    parts = [name for name in selection.parts_among([*_GROWING, _STALL]) if thought or not name.startswith("reasoning")]
    sized = ((name, _GROWING[name][0] // less) for name in parts if name in _GROWING for less in (10, 1))
    entries = [(f"cost-{name}-{size}", (name, size)) for name, size in sized]
    for id_, (name, size) in selection.sample(entries + [(f"cost-{_STALL}", (_STALL, 0))] * (_STALL in parts)):
        if name == _STALL:
            title = "A grammar that is slow to compile keeps no other request waiting"
            yield case(id_, title, (_choice_among(_SLOW_SIZE), _choice_among(1)), {"part": name}, stalls=True)
        else:
            make, title = _GROWING[name][1], f"Ten times the {name.replace('-', ' ')} costs about ten times as much"
            yield case(id_, title, (make(size), make(size // 10)), {"part": name, "size": str(size)})


def _script(turn: Turn, thought: str | None) -> list[Turn]:
    """The second line is for a grammar that is on from the first token."""
    turn = turn.model_copy(update={"reasoning": turn.reasoning or thought})
    return (
        [turn, turn.model_copy(update={"layout": "answer-only"})] if thought and turn.reasoning == thought else [turn]
    )
