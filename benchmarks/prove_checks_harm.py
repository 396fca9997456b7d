"""Whether a mutant breaks the API or the request, by the APIs' own terms. It never asks evalkit.

A mutant breaks them unless a rule here says why a right server could have sent it in answer to the same request.
"""

import json
from typing import Any

from prove_checks_mutations import DONE, Event, Mutant, leaves, title_of, value_at

_CHUNKS = ("chat.completion.chunk", "text_completion")
_SAME_REPLY = "the deltas still join to the same texts and JSON values"


def why_harmless(right: list[Event], mutant: Mutant) -> str | None:
    if mutant.kind in ("drop", "repeat", "reorder"):
        return _why_move_is_harmless(right, mutant)
    if mutant.kind in ("type", "name"):
        return None
    key, event = mutant.path[-1], right[mutant.place]
    is_stated_once = _mentions(right, value_at(event.data, mutant.path)) == 1
    if mutant.kind == "id" and is_stated_once:
        return (
            "a server may answer under another name for the model" if key == "model" else "an id stated once is opaque"
        )
    if key in ("created", "created_at") and is_stated_once:
        return "a time stated once may be any"
    if mutant.kind == "count" and title_of(event) == "message_start" and key == "output_tokens":
        return "message_start's count of output is provisional"
    if key == "status" and _is_optional_status(event, mutant):
        return "the API leaves open which items of an incomplete response count as finished"
    return None


def _mentions(events: list[Event], value: Any) -> int:
    return sum(value_at(event.data, path) == value for event in events for path in leaves(event.data))


def _is_optional_status(event: Event, mutant: Mutant) -> bool:
    """Only in a plain reply: a stream states each status twice."""
    is_finished = value_at(mutant.events[mutant.place].data, mutant.path) != "in_progress"
    return mutant.path[0] == "output" and event.data["status"] == "incomplete" and is_finished


def _why_move_is_harmless(right: list[Event], mutant: Mutant) -> str | None:
    moved = right[mutant.place : mutant.place + (2 if mutant.kind == "reorder" else 1)]
    titles = [title_of(event) for event in moved]
    if titles == ["response.in_progress"]:
        return "response.in_progress may come any number of times"
    if titles == ["response.output_item.done", "response.output_item.added"]:
        return "items may overlap"
    if mutant.kind == "repeat" and (titles == ["message_delta"] or _delta_type(moved[0]) == "signature_delta"):
        return "the event sets values, so a second one changes nothing"
    if mutant.kind == "reorder" and set(titles) <= set(_CHUNKS) and _are_of_two_choices(moved):
        return "choices may interleave"
    if all(_is_bare_delta(event, is_second=index == 1) for index, event in enumerate(moved)):
        return _SAME_REPLY if _joined(right) == _joined(mutant.events) else None
    return None


def _delta_type(event: Event) -> str | None:
    return event.data["delta"]["type"] if title_of(event) == "content_block_delta" else None


def _are_of_two_choices(events: list[Event]) -> bool:
    return len({choice["index"] for event in events for choice in event.data["choices"]}) == 2


def _is_bare_delta(event: Event, is_second: bool) -> bool:
    """Whether the event only adds to a text. In Responses a `.done` event repeats each text to the letter."""
    if title_of(event) not in _CHUNKS:
        return _delta_type(event) in ("text_delta", "thinking_delta", "input_json_delta")
    if not event.data["choices"]:
        return False
    [choice] = event.data["choices"]
    delta = choice.get("delta", {})
    opens_call = any(call.get("id") for call in delta.get("tool_calls") or [])
    # A call may open earlier than it did, but not after its own arguments.
    return not (choice.get("finish_reason") or delta.get("role") or (opens_call and not is_second))


def _joined(events: list[Event]) -> dict[Any, Any]:
    texts: dict[Any, str] = {}
    for event in events:
        for channel, piece in _pieces(event):
            texts[channel] = texts.get(channel, "") + piece
    return {key: _json_or_text(text) if "arguments" in key else text for key, text in texts.items() if text}


def _pieces(event: Event) -> list[tuple[Any, str]]:
    if event.data == DONE:
        return []
    if _delta_type(event):
        delta, block = event.data["delta"], event.data["index"]
        text = delta.get("text") or delta.get("thinking") or ""
        return [((block, "text"), text), ((block, "arguments"), delta.get("partial_json") or "")]
    pieces = []
    for choice in event.data.get("choices", []):
        delta = choice.get("delta", choice)
        pieces += [((choice["index"], key), delta.get(key) or "") for key in ("content", "reasoning", "text")]
        for call in delta.get("tool_calls") or []:
            function, which = call["function"], (choice["index"], call["index"])
            pieces += [((which, key), function.get(key) or "") for key in ("name", "arguments")]
    return pieces


def _json_or_text(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text
