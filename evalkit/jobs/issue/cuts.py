"""The ways in which a case can be made smaller, largest first."""

import copy
import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

Place = tuple[str | int, ...]
GONE: Any = object()

_PROMPT_KEYS = ("messages", "prompt", "input", "system", "instructions")
_SAMPLING_KEYS = (
    "temperature", "top_p", "top_k", "min_p", "seed", "presence_penalty", "frequency_penalty", "repetition_penalty",
    "user", "metadata", "logprobs", "top_logprobs",
)  # fmt: skip
_ANNOTATIONS = ("description", "title", "examples", "default", "$comment")
# Without one of these a request is malformed or unbounded, and no easier to read.
_KEPT_KEYS = (
    "type", "role", "name", "content", "parameters", "input_schema", "properties",
    "max_tokens", "max_completion_tokens", "max_output_tokens",
)  # fmt: skip
_SHORT_TEXT = 80  # characters; a shorter text reads better whole
_PROSE = re.compile(rf"[A-Za-z][A-Za-z0-9 ,.;!?'-]{{{_SHORT_TEXT},}}")


class Cut(NamedTuple):
    changes: dict[Place, Any]
    """The new value for each place in the case's document, or GONE."""
    neutral: bool
    """The right answer to a scripted case stays the same. Any other cut needs something to vouch for it."""

    def applied(self, document: dict[str, Any]) -> dict[str, Any]:
        result = copy.deepcopy(document)
        for (*parents, last), value in self.changes.items():
            holder = value_at(result, tuple(parents))
            if value is GONE:
                del holder[last]
            else:
                holder[last] = value
        return result

    def fits(self, other: dict[str, Any], document: dict[str, Any]) -> bool:
        """Whether another case holds what this cut changes in `document`."""
        return all(value_at(other, place) == value_at(document, place) for place in self.changes)


def value_at(value: Any, place: Place) -> Any:
    try:
        for step in place:
            value = value[step]
    except (LookupError, TypeError):
        return GONE
    return value


def cuts_of(document: dict[str, Any]) -> Iterator[Cut]:
    for key in ("prompt_tokens", "deltas", "drafts", "loop"):
        if key in document:
            yield Cut({(key,): GONE}, neutral=key != "loop")
    request = document["request"]
    said = json.dumps([document.get(key) for key in ("script", "expect", "loop")] + [request.get("tool_choice")])
    pending: list[tuple[Place, Any]] = [(("request",), request)]
    for place, value in pending:  # breadth first, so that a whole part goes before its pieces are tried
        if isinstance(value, dict):
            yield from _dict_cuts(place, value, said)
            pending += [((*place, key), inner) for key, inner in value.items()]
        elif isinstance(value, list):
            yield from _list_cuts(place, value, said)
            pending += [((*place, index), inner) for index, inner in enumerate(value)]
        elif isinstance(value, str):
            yield from _text_cuts(place, value)
    yield from _script_cuts(document)


def _in_prompt(place: Place) -> bool:
    return len(place) > 1 and place[1] in _PROMPT_KEYS


def _dict_cuts(place: Place, mapping: dict[str, Any], said: str) -> Iterator[Cut]:
    if place[-1] == "properties":
        return  # its keys are names, not keywords
    for key in mapping:
        if key not in _KEPT_KEYS and (len(place) > 1 or key not in ("messages", "prompt", "input")):
            neutral = (*_SAMPLING_KEYS, "system", "instructions") if len(place) == 1 else _ANNOTATIONS
            yield Cut({(*place, key): GONE}, key in neutral)
    if isinstance(properties := mapping.get("properties"), dict):
        for dropped in _stretches(list(properties)):
            smaller = mapping | {"properties": {name: kept for name, kept in properties.items() if name not in dropped}}
            if isinstance(mapping.get("required"), list):
                smaller["required"] = [name for name in mapping["required"] if name not in dropped]
            yield Cut({place: smaller}, not any(_is_said(name, said) for name in dropped))


def _list_cuts(place: Place, items: list[Any], said: str) -> Iterator[Cut]:
    for dropped in _stretches(list(range(len(items)))):
        names = [_name_of(items[index]) for index in dropped]
        unused = place[-1] in ("tools", "enum", "choice") and not any(_is_said(name, said) for name in names)
        # The last message decides whose turn it is.
        history = _in_prompt(place) and len(items) - 1 not in dropped
        yield Cut({place: items[: dropped[0]] + items[dropped[-1] + 1 :]}, unused or history)


def _stretches(items: list[Any]) -> Iterator[list[Any]]:
    """Halves, then quarters, down to single items. Never all of them."""
    size = len(items)
    while size > 1:
        size = (size + 1) // 2
        yield from (items[start : start + size] for start in range(0, len(items), size))


def _name_of(item: Any) -> Any:
    return item.get("function", item).get("name", "") if isinstance(item, dict) else item


def _is_said(name: Any, said: str) -> bool:
    """In doubt it is: a script may hold the name escaped."""
    return not re.fullmatch(r"[\w .-]+", str(name), re.ASCII) or not isinstance(name, str) or name in said


def _text_cuts(place: Place, text: str) -> Iterator[Cut]:
    if place[-1] == "grammar":
        for lines in _stretches(text.splitlines(keepends=True)):
            yield Cut({place: text.replace("".join(lines), "", 1)}, neutral=False)
    elif _in_prompt(place) or place[-1] in _ANNOTATIONS:
        yield from (Cut({place: shorter}, neutral=True) for shorter in _with_less_prose(text))


def _with_less_prose(text: str) -> Iterator[str]:
    if len(text) > 20 * _SHORT_TEXT:
        yield text[-_SHORT_TEXT:]  # the end of a prompt is what a parser looks at
        yield text[len(text) // 2 :]
    yield from (text.replace(prose, _first_half(prose)) for prose in _PROSE.findall(text))


def _first_half(prose: str) -> str:
    return prose[: len(prose) // 2].rsplit(" ", 1)[0] + prose[len(prose.rstrip()) :]


def _script_cuts(document: dict[str, Any]) -> Iterator[Cut]:
    script = document.get("script") or []
    for dropped in _stretches(list(range(len(script)))):
        yield Cut({("script",): script[: dropped[0]] + script[dropped[-1] + 1 :]}, neutral=False)
    # Prose is cut in the script and in what is expected of it alike, unless the request quotes it.
    texts = {key: json.dumps(document[key], ensure_ascii=False) for key in ("script", "expect") if key in document}
    for prose in dict.fromkeys(_PROSE.findall(re.sub(r"\\u....|\\.", "\0", texts.get("script", "")))):
        shorter: dict[Place, Any] = {
            (key,): json.loads(text.replace(prose, _first_half(prose))) for key, text in texts.items()
        }
        whole = all(prose in text or prose[-20:] not in text for text in texts.values())
        yield Cut(shorter, whole and prose[-20:] not in json.dumps(document["request"]))
