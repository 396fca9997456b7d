"""Spoils a reply in one way at a time. Nothing here knows evalkit's checks, or whether a change does harm."""

import copy
import json
import random
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

DONE = "[DONE]"
Path = tuple[str | int, ...]

_IDS = {"id", "item_id", "call_id", "model"}
_NUMBERS = {"index", "output_index", "content_index", "sequence_number", "created", "created_at"}
_TEXTS = {"content", "reasoning", "text", "thinking", "delta", "name", "arguments", "partial_json", "city"}
_REASONS = {
    "finish_reason": ("stop", "length", "tool_calls"),
    "stop_reason": ("end_turn", "max_tokens", "tool_use", "stop_sequence"),
    "status": ("completed", "incomplete", "in_progress"),
}
_COUNTS = {"prompt_tokens", "completion_tokens", "input_tokens", "output_tokens", "total_tokens", "reasoning_tokens"}
_TAGS = {"type", "object", "role"}
# Each tag's most likely mix-up. Any other becomes one that no API has.
_LOOKALIKES = [
    ("assistant", "user"),
    ("chat.completion", "chat.completion.chunk"),
    ("output_text", "reasoning_text"),
    ("text_delta", "thinking_delta"),
    ("response.output_text.delta", "response.reasoning_text.delta"),
    ("response.output_text.done", "response.reasoning_text.done"),
    ("response.completed", "response.incomplete"),
    ("response.output_item.added", "response.output_item.done"),
]
_OTHER_TAG = dict(_LOOKALIKES) | {second: first for first, second in _LOOKALIKES}
_ECHOED = {"tools", "tool_choice"}  # the request's own words, which a response repeats


class Event(NamedTuple):
    name: str | None
    data: Any  # a JSON value, or DONE


@dataclass(frozen=True)
class Mutant:
    kind: str  # drop, repeat, reorder; or what is changed: name, id, index, type, count, reason, character
    place: int  # of the event that is spoiled. A plain reply is one event.
    events: list[Event]
    path: Path = ()  # of the field that is changed
    detail: str = ""


def read_events(body: bytes, stream: bool) -> list[Event]:
    if not stream:
        return [Event(None, json.loads(body))]
    blocks = [dict(line.split(": ", 1) for line in block.split("\n")) for block in body.decode().strip().split("\n\n")]
    return [Event(each.get("event"), DONE if each["data"] == DONE else json.loads(each["data"])) for each in blocks]


def written(events: list[Event], stream: bool) -> bytes:
    if not stream:
        return json.dumps(events[0].data).encode()
    lines = []
    for name, data in events:
        lines += [f"event: {name}"] if name else []
        lines += [f"data: {DONE if data == DONE else json.dumps(data)}", ""]
    return "".join(f"{line}\n" for line in lines).encode()


def title_of(event: Event) -> str:
    return DONE if event.data == DONE else event.data.get("type") or event.data["object"]


def field_name(path: Path) -> str:
    return "".join("[]" if isinstance(step, int) else f".{step}" for step in path).removeprefix(".")


def value_at(data: Any, path: Path) -> Any:
    for step in path:
        data = data[step]
    return data


def leaves(data: Any, path: Path = ()) -> Iterator[Path]:
    if isinstance(data, dict | list):
        for step in data if isinstance(data, dict) else range(len(data)):
            if step not in _ECHOED:
                yield from leaves(data[step], (*path, step))
    elif data is not None:
        yield path


def mutants_of(events: list[Event], stream: bool, chance: random.Random) -> Iterator[Mutant]:
    """Every event is moved. Each field is changed in one event of each type, which `chance` picks."""
    if stream:
        yield from (mutant for mutant in _moves(events) if mutant.events != events)
    sites: dict[tuple[str, str], list[tuple[int, Path]]] = {}
    for place, event in enumerate(events):
        for path in leaves(event.data):
            sites.setdefault((title_of(event), field_name(path)), []).append((place, path))
    for place, path in map(chance.choice, sites.values()):
        name, data = events[place]
        if not path:
            continue
        for kind, value in _other_values(path[-1], value_at(data, path), chance):
            changed = copy.deepcopy(data)
            value_at(changed, path[:-1])[path[-1]] = value
            renamed = value if name and path == ("type",) and isinstance(value, str) else name
            spoiled = [*events[:place], Event(renamed, changed), *events[place + 1 :]]
            yield Mutant(kind, place, spoiled, path, f"{field_name(path)} = {json.dumps(value)}")
        if name and path == ("type",):
            yield Mutant("name", place, [*events[:place], Event("other", data), *events[place + 1 :]])


def _moves(events: list[Event]) -> Iterator[Mutant]:
    for place, event in enumerate(events):
        before, after = events[:place], events[place + 1 :]
        yield Mutant("drop", place, _renumbered([*before, *after]))
        yield Mutant("repeat", place, _renumbered([*before, event, event, *after]))
        if after:
            yield Mutant("reorder", place, _renumbered([*before, after[0], event, *after[1:]]))


def _renumbered(events: list[Event]) -> list[Event]:
    """A server numbers its events as they leave, so their numbers would not give a lost or repeated one away."""
    return [
        Event(name, data | {"sequence_number": place} if "sequence_number" in data else data)
        for place, (name, data) in enumerate(events)
    ]


def _other_values(key: str | int, value: Any, chance: random.Random) -> Iterator[tuple[str, Any]]:
    if key in _IDS:
        yield "id", f"{value}x"
    elif key in _NUMBERS:
        yield "index", value + 1
    elif key in _COUNTS:
        yield "count", value + 1
    elif key in _TAGS:
        yield "type", _OTHER_TAG.get(value, "other")
    elif key in _REASONS:
        yield from (("reason", other) for other in _REASONS[str(key)] if other != value)
    elif key in _TEXTS and value:
        at = chance.randrange(len(value))
        yield "character", f"{value[:at]}§{value[at + 1 :]}"
    else:
        return
    yield "type", 7 if isinstance(value, str) else str(value)
