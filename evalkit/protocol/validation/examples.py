"""Makes up a small value for a JSON Schema, or a short text for a pattern. It tries; a validator decides."""

import math
import string
from typing import Any
from urllib.parse import unquote

import llguidance

from evalkit.protocol.validation.validators import BYTE_TOKENIZER

_MOST_VALUES = 2000
_MOST_BYTES = 2000
_OPTIONAL_DEPTH = 2  # below it, only what is required is written, so that a recursive schema ends
_MOST_OPTIONAL = 6
_PLAIN_BYTES = (string.ascii_letters + "1234567890" + string.punctuation).encode()
_CLOSERS = b'"}])'
_FORMATS = {
    "date-time": "2024-05-17T09:30:00Z",
    "date": "2024-05-17",
    "time": "09:30:00Z",
    "duration": "P1D",
    "email": "ada@example.com",
    "hostname": "example.com",
    "ipv4": "192.0.2.1",
    "ipv6": "2001:db8::1",
    "uri": "https://example.com/a",
    "uuid": "123e4567-e89b-12d3-a456-426614174000",
    "json-pointer": "/a",
}
_TYPE_OF_KEYWORD = {"properties": "object", "required": "object", "items": "array", "minimum": "number"}


def text_in(grammar: str, shortest: int = 0, favoured: bytes = _CLOSERS) -> str:
    """A text that an llguidance grammar accepts. Taking the least used byte each time leads out of loops."""
    matcher = llguidance.LLMatcher(BYTE_TOKENIZER, grammar, log_level=0)
    written = bytearray()
    while len(written) < _MOST_BYTES and not (matcher.is_accepting() and len(written) >= shortest):
        allowed = matcher.compute_logit_bias()
        choices = [b for b in favoured + _PLAIN_BYTES if allowed[b]] or [b for b in range(255) if allowed[b]]
        if matcher.is_error() or not choices:
            break
        written.append(min(choices, key=written.count))
        matcher.consume_token(written[-1])
    return written.decode(errors="ignore")


def text_matching(pattern: str, shortest: int = 1) -> str:
    bare = pattern.removeprefix("^").removesuffix("$")
    return text_in(llguidance.LLMatcher.grammar_from_regex(bare), shortest, favoured=b"")


def example_of(schema: Any, *, optional: bool = True) -> Any:
    """With `optional`, some properties that are not required are written too."""
    try:
        return _Writer(schema).value(schema, 0 if optional else _OPTIONAL_DEPTH)
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError):
        return {}  # the schema is malformed, or has no small value


class _Writer:
    def __init__(self, root: Any) -> None:
        self._root = root
        self._values_left = _MOST_VALUES

    def value(self, schema: Any, depth: int) -> Any:
        schema = self._flattened(schema)
        if "const" in schema or "enum" in schema:
            return schema["const"] if "const" in schema else schema["enum"][0]
        kind = schema.get("type") or next((v for k, v in _TYPE_OF_KEYWORD.items() if k in schema), "string")
        match min(kind, key=lambda each: each == "null") if isinstance(kind, list) else kind:
            case "object":
                return self._object(schema, depth)
            case "array":
                return self._array(schema, depth)
            case "integer" | "number":
                return _number(schema)
            case "boolean":
                return True
            case "null":
                return None
        return _string(schema)

    def _flattened(self, schema: Any) -> dict[str, Any]:
        """The schema with its reference, all of `allOf` and the first of any alternatives merged in."""
        self._values_left -= 1
        if self._values_left < 0:
            raise OverflowError
        if not isinstance(schema, dict):
            return {}
        parts = [*schema.get("allOf", []), *schema.get("anyOf", [])[:1], *schema.get("oneOf", [])[:1]]
        if schema.get("$ref", "").startswith("#"):
            parts.append(self._target(schema["$ref"]))
        merged = dict(schema)
        for part in map(self._flattened, parts):
            properties = merged.get("properties", {})
            joined = {key: {"allOf": [properties.get(key), inner]} for key, inner in part.get("properties", {}).items()}
            required = [*_required(merged), *_required(part)]
            merged = part | merged | ({"properties": properties | joined} if joined else {})
            merged |= {"required": required} if required else {}
        return merged

    def _target(self, reference: str) -> Any:
        target = self._root
        for step in unquote(reference).split("/")[1:]:
            target = target[int(step) if isinstance(target, list) else step.replace("~1", "/").replace("~0", "~")]
        return target

    def _object(self, schema: dict[str, Any], depth: int) -> dict[str, Any]:
        properties, required = schema.get("properties", {}), _required(schema)
        count = max(schema.get("minProperties", 0), _MOST_OPTIONAL if depth < _OPTIONAL_DEPTH else 0)
        wanted = {*required, *list(properties)[:count]}
        other = schema.get("additionalProperties")
        keys = [key for key in dict.fromkeys([*properties, *required]) if key in wanted]
        return {key: self.value(properties.get(key, other), depth + 1) for key in keys}

    def _array(self, schema: dict[str, Any], depth: int) -> list[Any]:
        items = schema.get("items")
        leading = items if isinstance(items, list) else schema.get("prefixItems", [])
        count = max(schema.get("minItems", 0), len(leading), int(depth < _OPTIONAL_DEPTH))
        count = min(count, schema.get("maxItems", count))
        return [self.value(leading[i] if i < len(leading) else items, depth + 1) for i in range(count)]


def _required(schema: dict[str, Any]) -> list[str]:
    return schema["required"] if isinstance(schema.get("required"), list) else []  # draft 3 has a boolean


def _number(schema: dict[str, Any]) -> float:
    def bound(inclusive: str, exclusive: str, default: float) -> float:
        return float(next((schema[k] for k in (exclusive, inclusive) if type(schema.get(k)) in (int, float)), default))

    low, high = bound("minimum", "exclusiveMinimum", -math.inf), bound("maximum", "exclusiveMaximum", math.inf)
    step = schema.get("multipleOf", 1)
    value = step if low < step < high else (low // step + 1) * step if low > -math.inf else (high // step - 1) * step
    if value >= high:
        value = low if schema.get("type") == "integer" else (low + high) / 2
    return int(value) if value == int(value) else float(value)


def _string(schema: dict[str, Any]) -> str:
    shortest = min(schema.get("minLength", 0), _MOST_BYTES)
    if "pattern" in schema:
        return text_matching(schema["pattern"], max(shortest, 1))
    return _FORMATS.get(schema.get("format", "")) or "some text".ljust(shortest, "s")[: schema.get("maxLength")]
