"""Steps from a schema to those inside it. Each is held as a validator, which knows its draft and its base URI."""

from collections.abc import Iterator
from typing import Any

from referencing.jsonschema import lookup_recursive_ref, specification_with

from evalkit.protocol.validation.ecma_patterns import matches


def keywords_of(validator: Any) -> dict[str, Any]:
    """Those that count in the schema's draft. Before 2019, a `$ref` hides its neighbours."""
    if isinstance(validator.schema, bool):
        return {}
    applicable = type(validator)._APPLICABLE_VALIDATORS(validator.schema)
    return {name: rule for name, rule in applicable if name in validator.VALIDATORS}


def inner(validator: Any, schema: Any) -> Any:
    if isinstance(schema, bool):
        return validator.evolve(schema=schema)
    resource = specification_with(validator.ID_OF(validator.META_SCHEMA)).create_resource(schema)
    return validator.evolve(schema=schema, _resolver=validator._resolver.in_subresource(resource))


def branches(validator: Any) -> dict[str, Any]:
    """The schemas `if`, `then` and `else`, of which one that is left out allows anything."""
    return {name: inner(validator, validator.schema.get(name, True)) for name in ("if", "then", "else")}


def conjuncts(validator: Any, keys: Any = ()) -> Iterator[Any]:
    """The schemas that the value must fit as well, given the keys that it has."""
    keywords = keywords_of(validator)
    targets = [validator._resolver.lookup(keywords[name]) for name in ("$ref", "$dynamicRef") if name in keywords]
    if "$recursiveRef" in keywords:
        targets.append(lookup_recursive_ref(validator._resolver))
    for target in targets:
        yield validator.evolve(schema=target.contents, _resolver=target.resolver)
    for schema in keywords.get("allOf", []):
        yield inner(validator, schema)
    for key, schema in keywords.get("dependentSchemas", keywords.get("dependencies", {})).items():
        if key in keys and isinstance(schema, dict | bool):
            yield inner(validator, schema)


def alternatives(validator: Any) -> list[list[Any]]:
    """Groups of schemas, of each of which the value must fit at least one."""
    keywords = keywords_of(validator)
    return [[inner(validator, each) for each in keywords[name]] for name in ("anyOf", "oneOf") if name in keywords]


def declared_schemas(keywords: dict[str, Any], key: str) -> list[Any]:
    """What `properties` and `patternProperties` ask of the key's value. Empty if the key is an additional one."""
    named = [keywords["properties"][key]] if key in keywords.get("properties", {}) else []
    return named + [each for pattern, each in keywords.get("patternProperties", {}).items() if matches(pattern, key)]
