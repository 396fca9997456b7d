"""YAML as evalkit reads and writes it: version 1.2, and nothing that JSON cannot hold."""

import copy
import functools
import json
import re
from collections.abc import Iterable
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.events import AliasEvent, CollectionEndEvent, CollectionStartEvent, Event, ScalarEvent
from ruamel.yaml.nodes import ScalarNode

MAX_FILE_BYTES = 8 * 2**20
MAX_DEPTH = 100
_PLAIN = re.compile(r"(?!(?i:true|false|null)$)[A-Za-z](?:[\w .-]{0,200}[\w.])?", re.ASCII)
_UNPRINTABLE = re.compile("[\x7f-\xa0\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")
_LONGEST_KEY = 1000  # YAML wants a longer one marked with `?`


class TypedFloat(float):
    """A number that remembers how it was typed, because the build `0.30` is not `0.3`."""

    typed: str


class _Constructor(SafeConstructor):
    """Builds JSON values only: a date or `007` stays the text that was typed."""

    def as_typed(self, node: ScalarNode) -> str:
        return str(node.value)

    def text(self, node: ScalarNode) -> str:
        """Joins the halves of a surrogate pair, which is how JSON escapes an emoji."""
        halves = str(self.construct_scalar(node)).encode("utf-16-le", "surrogatepass")
        return halves.decode("utf-16-le", "surrogatepass")

    def integer(self, node: ScalarNode) -> int | str:
        return int(node.value) if re.fullmatch(r"[-+]?(0|[1-9]\d*)", node.value) else str(node.value)

    def number(self, node: ScalarNode) -> float:
        value = TypedFloat(self.construct_yaml_float(node))
        value.typed = node.value
        return value


_Constructor.add_constructor("tag:yaml.org,2002:str", _Constructor.text)
_Constructor.add_constructor("tag:yaml.org,2002:timestamp", _Constructor.as_typed)
_Constructor.add_constructor("tag:yaml.org,2002:value", _Constructor.as_typed)
_Constructor.add_constructor("tag:yaml.org,2002:int", _Constructor.integer)
_Constructor.add_constructor("tag:yaml.org,2002:float", _Constructor.number)


def parse_yaml(text: str) -> Any:
    return copy.deepcopy(_parsed(text))


def parse_yaml_documents(text: str) -> list[Any]:
    return list(copy.deepcopy(_parsed(text, several=True)))


@functools.lru_cache(maxsize=64)  # a sweep reads the same few profiles and patches for every cell
def _parsed(text: str, several: bool = False) -> Any:
    if "*" in text or text.count("[") + text.count("{") > MAX_DEPTH:  # else it cannot grow, nor nest far
        _check_expanded_size(YAML(typ="safe", pure=True).parse(text))
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor = _Constructor
    return list(yaml.load_all(text)) if several else yaml.load(text)


def _check_expanded_size(events: Iterable[Event]) -> None:
    """Adds up what aliases and merges would expand to, before anything is built."""
    anchors: dict[str, int] = {}
    unfinished: list[tuple[str | None, int]] = []
    size = 0
    for event in events:
        if isinstance(event, AliasEvent):
            size += anchors.get(event.anchor, 0)
        elif isinstance(event, ScalarEvent):
            size += len(event.value) + 1
            anchors[event.anchor] = len(event.value) + 1
        elif isinstance(event, CollectionStartEvent):
            unfinished.append((event.anchor, size))
            size += 1
        elif isinstance(event, CollectionEndEvent):
            anchor, start = unfinished.pop()
            anchors[anchor or ""] = size - start
        if len(unfinished) > MAX_DEPTH:
            raise RecursionError
        if size > MAX_FILE_BYTES:
            raise ValueError(f"with aliases expanded, larger than the limit of {MAX_FILE_BYTES // 2**20} MiB")


def dump_yaml(value: Any) -> str:
    """In YAML 1.2, JSON's spelling of a value is valid. ruamel's own writer takes seconds for a long prompt."""
    return "".join(f"{line}\n" for line in _block(value))


def _block(value: Any) -> list[str]:
    if (line := _one_line(value)) is not None:
        return [line]
    lines = []
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        first, *rest = _block(item)
        if not isinstance(value, dict):
            lines += [f"- {first}", *(f"  {each}" for each in rest)]
            continue
        name = _scalar(key)
        *before, name = [name] if len(name) < _LONGEST_KEY else [f"? {name}", ""]
        indent = "  " if isinstance(item, dict) else ""
        is_inline = not rest and _one_line(item) is not None
        lines += before + ([f"{name}: {first}"] if is_inline else [f"{name}:", *(indent + e for e in (first, *rest))])
    return lines


def _one_line(value: Any) -> str | None:
    """A scalar, or a list or mapping of scalars."""
    if not isinstance(value, dict | list):
        return _scalar(value)
    if any(isinstance(item, dict | list) for item in (value.values() if isinstance(value, dict) else value)):
        return None
    if isinstance(value, list):
        return f"[{', '.join(map(_scalar, value))}]"
    if any(len(_scalar(key)) >= _LONGEST_KEY for key in value):
        return None
    return "{" + ", ".join(f"{_scalar(key)}: {_scalar(item)}" for key, item in value.items()) + "}"


def _scalar(value: Any) -> str:
    """Only double quotes hold any text exactly, so all but plain words get them."""
    if isinstance(value, str) and _PLAIN.fullmatch(value):
        return value
    text = json.dumps(value, ensure_ascii=False)
    return text if text.isascii() and "\x7f" not in text else _UNPRINTABLE.sub(lambda c: f"\\u{ord(c[0]):04x}", text)
