"""Builds an object of values, and the schema that it fits, from an example's twists."""

from dataclasses import dataclass, field
from typing import Any

from jsonschema import Draft202012Validator

from evalkit.sources.turns.abilities import Abilities, AmbiguousError
from evalkit.sources.turns.awkward import other_readings
from evalkit.sources.turns.public_schemas import public_schemas
from evalkit.sources.turns.replies import twisted_text
from evalkit.sources.turns.twists import Twist

_PLAIN = {"city": "Oslo", "unit": "celsius", "note": "today", "region": "north"}
_OTHER_TYPES = ("integer", "fraction", "boolean", "null", "empty-container")
_OTHER_STRINGS = ("empty-string", "long-string", "huge-string", "literal-string", "code")
_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", list: "array", dict: "object"}


@dataclass
class Arguments:
    values: dict[str, Any] = field(default_factory=dict)
    properties: dict[str, Any] = field(default_factory=dict)
    definitions: dict[str, dict[str, Any]] = field(default_factory=dict)
    optional: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, twists: list[Twist], abilities: Abilities) -> "Arguments":
        arguments = cls()
        count = min(1 + sum(twist.kind == "further-argument" for twist in twists), len(_PLAIN))
        for slot, (key, value) in enumerate(list(_PLAIN.items())[:count]):
            arguments._add(key, value, [twist for twist in twists if twist.slot % count == slot], abilities)
        return arguments

    @property
    def schema(self) -> dict[str, Any]:
        required = [key for key in self.values if key not in self.optional]
        own = {"type": "object", "properties": self.properties} | ({"required": required} if required else {})
        return own | self.definitions

    def _add(self, key: str, value: Any, twists: list[Twist], abilities: Abilities) -> None:
        for twist in twists:
            if twist.kind in _OTHER_TYPES + _OTHER_STRINGS:
                value = twist.value
            elif twist.kind in ("key", "call-word-key") and twist.value not in self.values:
                key = twist.value
        if isinstance(value, str):
            texts = [twist for twist in twists if twist.kind.startswith("value-")]
            value = twisted_text(value, texts)
            unquotable = set(abilities.profile.markers) - set(abilities.quotable_markers)
            if any(marker in value for marker in unquotable):
                raise AmbiguousError
        schema: dict[str, Any] = {"type": _TYPES.get(type(value), "null")}
        for twist in twists:
            value, schema = self._wrapped(value, schema, twist)
        self.values[key], self.properties[key] = value, {"description": "What to look for."} | schema
        self.optional += [key] if any(twist.kind == "optional" for twist in twists) else []

    def _wrapped(self, value: Any, schema: dict[str, Any], twist: Twist) -> tuple[Any, dict[str, Any]]:
        choice = twist.value
        match twist.kind:
            case "array":
                return [value] * choice, {"type": "array", "items": schema}
            case "object":
                return {choice: value}, {"type": "object", "properties": {choice: schema}, "required": [choice]}
            case "ref":
                known = self.definitions.setdefault(choice, {})
                name = f"Value{len(known) + 1}"
                known[name] = schema
                return value, {"$ref": f"#/{choice}/{name}"}
            case "nullable" if value is not None and choice != "type list":
                return value, {choice: [schema, {"type": "null"}]} if "type" in schema else schema
            case "nullable" if value is not None and isinstance(schema.get("type"), str):
                return value, schema | {"type": [schema["type"], "null"]}
            case "union" if schema.get("type") != choice:
                return value, {"anyOf": [schema, {"type": choice}]}
            case "enum":
                return value, {"enum": [value]}
            case "const":
                return value, {"const": value}
            case "all-of":
                return value, {"allOf": [schema]}
            case "untyped":
                return value, {"description": "Any value."}
            case "pattern" if schema.get("type") == "string" and value.isascii() and value.isalpha():
                return value, schema | choice
            case "bounds" if schema.get("type") in ("integer", "number") and abs(value) < 1000:
                return value, schema | {"minimum": -1000, "maximum": 1000}
            case "open-object":
                return {"inner": value}, {"type": "object"} | ({"additionalProperties": schema} if choice else {})
            case "public-schema" if "$defs" not in self.definitions:
                public = public_schemas()[choice]
                self.definitions |= {"$defs": dict(public.schema["$defs"])} if "$defs" in public.schema else {}
                return public.value, {key: each for key, each in public.schema.items() if key != "$defs"}
        return value, schema

    def check_types_can_be_told(self) -> None:
        """Where strings are spelled bare, only the schema tells 7 from "7", so it must allow just one of them."""
        validator = Draft202012Validator(self.schema)
        for key, value in self.values.items():
            if any(validator.is_valid(self.values | {key: rival}) for rival in other_readings(value)):
                raise AmbiguousError
