"""YAML as evalkit reads and writes it: version 1.2, and nothing that JSON cannot hold."""

import copy
import functools
import io
import re
from collections.abc import Iterable
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.events import AliasEvent, CollectionEndEvent, CollectionStartEvent, Event, ScalarEvent
from ruamel.yaml.nodes import ScalarNode
from ruamel.yaml.representer import SafeRepresenter

MAX_FILE_BYTES = 8 * 2**20
MAX_DEPTH = 100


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


class _Representer(SafeRepresenter):
    def text(self, value: str) -> Any:
        """Only double quotes hold any text exactly, so all but plain words get them."""
        plain = re.fullmatch(r"[A-Za-z]([\w .-]*[\w.])?", value, re.ASCII)
        return self.represent_scalar("tag:yaml.org,2002:str", value, style=None if plain else '"')


_Representer.add_representer(str, _Representer.text)


def parse_yaml(text: str) -> Any:
    return copy.deepcopy(_parsed(text))


@functools.lru_cache(maxsize=64)  # a sweep reads the same few profiles and patches for every cell
def _parsed(text: str) -> Any:
    if "*" in text or text.count("[") + text.count("{") > MAX_DEPTH:  # else it cannot grow, nor nest far
        _check_expanded_size(YAML(typ="safe", pure=True).parse(text))
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor = _Constructor
    return yaml.load(text)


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
    """`value` must hold no list or mapping twice, which would be written as an alias."""
    yaml, stream = YAML(typ="safe", pure=True), io.StringIO()
    yaml.Representer = _Representer
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    yaml.width = 2**20  # folding a long line can change its white space
    yaml.dump(value, stream)
    return stream.getvalue()
