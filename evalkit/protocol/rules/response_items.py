"""Follows a Responses stream's items: each is added, filled by deltas and done, and says the same all along."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from evalkit.core import Finding
from evalkit.protocol.endpoints.reply import parsed_or_text, same_json
from evalkit.protocol.rules.api_rules import Problems


class _TextKind(NamedTuple):
    item_type: str
    key: str  # of the whole text: in its `.done` event, and in its part or item
    parts: str | None = None  # the item's list that holds it, unless the item holds it itself


# By the middle of their events' names, as in `response.output_text.delta`.
_TEXT_KINDS = {
    "output_text": _TextKind("message", "text", "content"),
    "refusal": _TextKind("message", "refusal", "content"),
    "reasoning_text": _TextKind("reasoning", "text", "content"),
    "reasoning_summary_text": _TextKind("reasoning", "text", "summary"),
    "function_call_arguments": _TextKind("function_call", "arguments"),
    "custom_tool_call_input": _TextKind("custom_tool_call", "input"),
}
_WRITTEN_ITEMS = ("message", "function_call", "reasoning")  # by the model, and not by a tool of the server's
_PART_LISTS = {"content_part": "content", "reasoning_summary_part": "summary"}
_Place = tuple[str | None, int | None]  # of a text in its item: a list and an index there


@dataclass
class _StreamedItem:
    added: dict[str, Any]
    done: dict[str, Any] | None = None
    texts: dict[_Place, str] = field(default_factory=dict)  # the deltas, joined
    done_texts: set[_Place] = field(default_factory=set)
    part_types: dict[_Place, str] = field(default_factory=dict)
    done_parts: set[_Place] = field(default_factory=set)


class StreamedItems:
    def __init__(self) -> None:
        self._items: dict[int, _StreamedItem] = {}

    def read(self, event: Any) -> Problems:
        """Takes in an event that has an `output_index`."""
        kind, index = event["type"], event["output_index"]
        subject, _, step = kind.removeprefix("response.").rpartition(".")
        if kind == "response.output_item.added":
            if index != len(self._items):
                yield Finding("misnumbered", f"{kind}: output_index", "items in order")
            if event["item"]["type"] in _WRITTEN_ITEMS and event["item"].get("status") in ("completed", "incomplete"):
                yield Finding(
                    "wrong_value",
                    f"{kind}: item.status of a {event['item']['type']}",
                    f"{event['item']['status']} already",
                )
            self._items[index] = _StreamedItem(event["item"])
            return
        item = self._items.get(index)
        if item is None or item.done:
            yield Finding("mismatched", f"{kind}: output_index", "an open item")
            return
        if "item_id" in event and event["item_id"] != item.added.get("id"):
            yield Finding("mismatched", f"{kind}: item_id", f"its {item.added['type']} item")
        if kind == "response.output_item.done":
            item.done = event["item"]
            yield from _item_done_problems(item, event["item"], kind)
        elif subject in _PART_LISTS:
            yield from _part_problems(item, event, _PART_LISTS[subject], step)
        elif subject in _TEXT_KINDS:
            yield from _text_event_problems(item, event, _TEXT_KINDS[subject], step)

    def compare(self, kind: str, response: Any) -> Problems:
        """Holds the response in a stream's last event to what was streamed."""
        items, output = list(self._items.values()), response["output"]
        if kind != "response.failed":
            for item in items:
                if item.done is None:
                    yield Finding("too_early", f"{kind}: it", f"the end of a {item.added['type']} item")
        if [item.added["type"] for item in items] != [each["type"] for each in output]:
            yield Finding("differs", f"{kind}: response.output", "the items that were streamed")
            return
        for item, final in zip(items, output, strict=True):
            where = f"{kind}: response.output[]"
            yield from _identity_problems(item.added, final, where)
            if not _says_the_same(_whole_text(item), final):
                yield Finding("differs", f"{where} of a {final['type']}", "its deltas")
            if item.done and final.get("status") and item.done.get("status") not in (None, final["status"]):
                change = f"{final['status']}, but was {item.done['status']}"
                yield Finding("wrong_value", f"{where}.status of a {final['type']}", change)


def item_status_problems(item: Any, where: str, is_complete: bool) -> Problems:
    """Of a finished item. The API leaves the status of reasoning out, but fills in that of messages and calls."""
    allowed: list[str | None] = ["completed"] if is_complete else ["completed", "incomplete"]
    if item["type"] == "reasoning":
        allowed.append(None)
    if item["type"] in _WRITTEN_ITEMS and item.get("status") not in allowed:
        yield Finding("wrong_value", f"{where} of a finished {item['type']}", str(item.get("status") or "null"))


def _place_in_item(event: Any, parts: str | None) -> _Place:
    return (parts, event[f"{parts}_index"] if parts else None)


def _part_problems(item: _StreamedItem, event: Any, parts: str, step: str) -> Problems:
    kind, place, part = event["type"], _place_in_item(event, parts), event["part"]
    text = part.get("text", part.get("refusal"))
    if step == "added":
        if place[1] != sum(each[0] == parts for each in item.part_types):
            yield Finding("misnumbered", f"{kind}: {parts}_index", f"parts of a {item.added['type']} in order")
        if (part["type"] in ("output_text", "refusal")) != (item.added["type"] == "message"):
            yield Finding("misplaced", f"{kind}: a {part['type']} part", f"a {item.added['type']} item")
        item.part_types[place], item.texts[place] = part["type"], text
    elif place not in item.part_types or place in item.done_parts:
        yield Finding("mismatched", f"{kind}: {parts}_index", f"an open part of a {item.added['type']}")
    else:
        item.done_parts.add(place)
        if part["type"] != item.part_types[place]:
            yield Finding("changes", f"{kind}: part.type")
        if text != item.texts[place]:
            yield Finding("differs", f"{kind}: part.text of a {item.added['type']}", "its deltas")


def _text_event_problems(item: _StreamedItem, event: Any, text: _TextKind, step: str) -> Problems:
    kind, place = event["type"], _place_in_item(event, text.parts)
    if item.added["type"] != text.item_type:
        yield Finding("misplaced", f"{kind}: it", f"a {item.added['type']} item")
        return
    # Clients need a message's part before its text. Reasoning may come without one.
    if place in item.done_parts or (text.item_type == "message" and place not in item.part_types):
        yield Finding("mismatched", f"{kind}: {text.parts}_index", "an open part")
    if place in item.done_texts:
        yield Finding("too_late", f"{kind}: it", "the end of its text")
    so_far = item.texts.get(place, item.added.get(text.key) or "")
    if step == "delta":
        item.texts[place] = so_far + event["delta"]
        return
    item.done_texts.add(place)
    item.texts[place] = so_far if so_far or text.parts else event[text.key]  # a call may come whole, with no deltas
    if event[text.key] != item.texts[place]:
        yield Finding("differs", f"{kind}: {text.key}", "the deltas")
    if event.get("name") not in (None, item.added.get("name")):
        yield Finding("mismatched", f"{kind}: name", "its item")


def _item_done_problems(item: _StreamedItem, done: Any, kind: str) -> Problems:
    item_type = item.added["type"]
    yield from _identity_problems(item.added, done, f"{kind}: item")
    yield from item_status_problems(done, f"{kind}: item.status", is_complete=False)
    if any(text and place not in item.done_texts for place, text in item.texts.items()):
        yield Finding("unfinished", f"{kind}: the text of a {item_type}", "a done event")
    if item.part_types.keys() - item.done_parts:
        yield Finding("unfinished", f"{kind}: a part of a {item_type}", "a done event")
    if not item.texts and item_type in ("function_call", "custom_tool_call"):
        item.texts[None, None] = item.added.get("arguments") or _text_of_item(done)
    if _text_of_item(done) != _whole_text(item):
        yield Finding("differs", f"{kind}: item of a {item_type}", "its deltas")


def _identity_problems(added: Any, later: Any, where: str) -> Problems:
    for key in ("type", "id", "call_id", "name", "namespace"):
        if later.get(key) != added.get(key):
            yield Finding("replaced", f"{where}.{key} of a {added['type']}")


def _whole_text(item: _StreamedItem) -> str:
    return "".join(item.texts[place] for place in sorted(item.texts))


def _text_of_item(item: Any) -> str:
    if item["type"] in ("function_call", "custom_tool_call"):
        return str(item.get("arguments", item.get("input")))
    if item["type"] not in ("message", "reasoning"):
        return ""
    parts = [*(item.get("content") or []), *(item.get("summary") or [])]
    return "".join(part.get("text", part.get("refusal")) for part in parts)


def _says_the_same(streamed: str, final: Any) -> bool:
    """Some releases parse the whole output again for the last event, which may change white space and no more."""
    text = _text_of_item(final)
    if final["type"] == "function_call":
        return same_json(parsed_or_text(streamed), parsed_or_text(text))
    return streamed.strip() == text.strip()
