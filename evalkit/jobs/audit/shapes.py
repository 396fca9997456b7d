"""What makes two logged requests alike to vLLM, and what in a text might trip a parser."""

import functools
import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from evalkit.core.paths import digest
from evalkit.models.profile import ModelProfile
from evalkit.protocol.endpoints import Reply, as_list, as_mapping, parsed_or_text
from evalkit.sources.traffic.entries import Logged

# These differ from one request to the next, and only their presence can matter.
_PARTICULAR = (
    "user",
    "seed",
    "cache_salt",
    "prompt_cache_key",
    "safety_identifier",
    "system",
    "instructions",
    "suffix",
)
_ANNOTATIONS = ("description", "title", "$comment")
_TAG = re.compile(r"</?[A-Za-z_|｜][\w|｜▁:]{0,24}[>=]?|\[/?[A-Z_]{3,24}\]?")
_READS_AS_VALUE = re.compile(
    r"(?i)\s*(?:(true|false|null|none|nan)|[-+]?[\d.]+(?:e[-+]?\d+)?|([\[{\"]).*)\s*", re.DOTALL
)
_UNUSUAL = re.compile(r"[^A-Za-z0-9 ]")


class Shape(NamedTuple):
    request: str  # all but the conversation's words
    reply: str  # with the request's, this is the group
    features: frozenset[str]  # each is replayed at least once in each group


@functools.lru_cache(maxsize=512)
def _skeleton_of_text(text: str) -> str:
    return digest(_skeleton(json.loads(text)))


def skeleton_key(value: Any) -> str:
    """The same for schemas and tools that differ only in descriptions, or in the words of an enum."""
    return _skeleton_of_text(json.dumps(value))


def _skeleton(value: Any, key: str = "") -> Any:
    if key in ("enum", "const", "examples") and not isinstance(value, dict):
        return sorted({feature for item in as_list(value) for feature in (type(item).__name__, _reading(item))})
    if isinstance(value, dict):
        return {k: _skeleton(v, k) for k, v in value.items() if not (k in _ANNOTATIONS and isinstance(v, str))}
    return [_skeleton(item) for item in value] if isinstance(value, list) else value


def _reading(value: Any) -> str:
    found = _READS_AS_VALUE.fullmatch(value) if isinstance(value, str) else None
    return f"reads as {(found[1] or found[2] or 'a number').lower()}" if found else ""


class Shaper:
    def __init__(self, profile: ModelProfile) -> None:
        markers = filter(None, {*profile.markers, *profile.stop_tokens(), profile.reasoning_end})
        self._marker = re.compile("|".join(map(re.escape, sorted(markers, key=lambda m: (-len(m), m)))) or "(?!)")

    def shape(self, logged: Logged) -> Shape:
        features, settings = set[str](), dict[str, Any]()
        for key, value in sorted(logged.request.items()):
            if key == logged.api.prompt_key or key in _PARTICULAR:
                settings[key] = None
                text = json.dumps(value, ensure_ascii=False)
                features |= {f"{key} holds {marker}" for marker in self._marker.findall(text)}
                features.add(f"{key} of size {len(text).bit_length() // 2}")
            elif type(value) in (int, float) and key != "n":
                settings[key] = None
                features.add(f"{key} {'<=>'[(value >= 0) + (value > 0)]} 0, {len(f'{value:.0f}')} digits, {value > 1}")
            else:
                settings[key] = skeleton_key(value) if isinstance(value, dict | list) else value
        turns = list(_turn_kinds(as_list(logged.request.get(logged.api.prompt_key))))
        features |= {f"{first}, then {second}" for first, second in zip(["the start", *turns], turns, strict=False)}
        features.add(f"streamed: {logged.was_streamed}")
        request = digest([logged.endpoint, settings, turns[-1:], logged.was_refused])
        replies = [self._reply_kind(reply, features) for reply in logged.replies]
        if logged.text is not None:  # the order of its markers is what a parser reads
            replies.append(self._marker.findall(logged.text))
            features |= _text_features("text", logged.text)
        return Shape(request, digest(replies), frozenset(features))

    def _reply_kind(self, reply: Reply, features: set[str]) -> list[Any]:
        texts = [("reasoning", reply.reasoning or ""), ("content", reply.content or "")]
        kind: list[Any] = [reply.finish_reason, bool(reply.stop_text), *(bool(text.strip()) for _, text in texts)]
        kind += [min(len(reply.tool_calls), 2), sorted({call.name for call in reply.tool_calls})]
        for call in reply.tool_calls:
            arguments = parsed_or_text(call.arguments)
            kind += [] if isinstance(arguments, dict) else ["broken arguments"]
            features.add(f"{call.name} with {min(len(as_mapping(arguments)), 3)} arguments")
            texts += _leaves(call.name, arguments, features)
        if isinstance(value := parsed_or_text(reply.content) if reply.content else None, dict | list):
            texts += _leaves("content", value, features)
        for place, text in texts:
            features |= _text_features(place, text)
        return [*kind, sorted({(place, marker) for place, text in texts for marker in self._marker.findall(text)})]


def _turn_kinds(turns: list[Any]) -> Iterator[str]:
    for turn in turns:
        keys = as_mapping(turn)
        parts = {str(as_mapping(part).get("type", type(part).__name__)) for part in as_list(keys.get("content"))}
        others = {key for key, value in keys.items() if value} - {"role", "type", "content"}
        yield " ".join([str(keys.get("role") or keys.get("type") or type(turn).__name__), *sorted(parts | others)])


def _leaves(root: str, value: Any, features: set[str]) -> list[tuple[str, str]]:
    """Each key and string of a JSON value. Each value's type is a feature, by its place in the first two levels."""
    texts, pending = [], [(root, value, 0)]
    for place, item, depth in pending:
        number = re.sub(r"\d+", "9", repr(item)) + str(len(repr(item)) // 8) if type(item) in (int, float) else ""
        features.add(f"{place}: {type(item).__name__} {number} {bool(item)}")
        if isinstance(item, dict):
            is_named = depth < 2 and len(item) < 50
            pending += [(f"{place}.{key}" if is_named else place, inner, depth + 1) for key, inner in item.items()]
            texts += [(f"{root} key", key) for key in item]
        elif isinstance(item, list):
            pending += [(f"{place}[]", inner, depth) for inner in item]
        elif isinstance(item, str):
            texts.append((f"{root} value", item))
            features.add(f"{place}: {_reading(item)}")
    return texts


def _text_features(place: str, text: str) -> set[str]:
    """Every ASCII sign counts by itself, and other characters by their size in UTF-8."""
    signs = {c if c.isascii() else f"{len(c.encode(errors='replace'))} bytes" for c in set(_UNUSUAL.findall(text))}
    signs |= set(_TAG.findall(text))
    ends = [c if c.isspace() or c in '<[{\\"' else "" for c in (text[:1], text[-1:])]
    signs |= {f"starts {ends[0]!r}", f"ends {ends[1]!r}", f"size {len(text).bit_length() // 2}", _reading(text)}
    return {f"{place} {sign}" for sign in signs}
