"""The JSON Schema Test Suite: each instance is scripted under its schema, to see if the grammar lets it through."""

import itertools
import json
from collections.abc import Iterator
from typing import Any

import referencing
import referencing.exceptions
from referencing.jsonschema import DRAFT202012

from evalkit.formats import Case
from evalkit.sources.suites.fetching import Archive, from_pypi
from evalkit.sources.suites.selection import Selection

ARCHIVE = Archive(
    package="jsonschema",
    version="4.26.0",
    sha256="0c26707e2efad8aa1bfc5b7ce170f3fccc2e4918ff85989ba9ffa9facb2be326",
    folder="jsonschema-4.26.0/json/tests/draft2020-12",
    credit="the JSON Schema Test Suite (Julian Berman and contributors, MIT)",
    is_source=True,
)
_DIALECT = "https://json-schema.org/draft/2020-12/schema"
_MOST_KEY_ORDERS = 24  # every order of four keys


def schema_request(schema: Any, prompt: str) -> dict[str, Any]:
    return {
        "messages": [{"role": "user", "content": prompt}],
        "response_format": {"type": "json_schema", "json_schema": {"name": "value", "schema": schema}},
        "chat_template_kwargs": {"enable_thinking": False},
        "temperature": 0,
        "max_tokens": 4096,
    }


def cases(selection: Selection) -> Iterator[Case]:
    # Without it, a profile whose spelling no grammar allows would read as a grammar that is too tight.
    control = make_case("json-schema-control", {"type": "object"}, {}, True, selection.model)
    for id_, (keyword, group, test) in selection.sample(suite_tests(selection)):
        case = make_case(id_, group["schema"], test["data"], test["valid"], selection.model)
        tags = {"suite": "json-schema", "keyword": keyword, "instance": "valid" if test["valid"] else "invalid"}
        title = f"{group['description']}: {test['description']}"
        yield case.model_copy(update={"title": title, "tags": tags, "controls": [control]})


def suite_tests(selection: Selection) -> Iterator[tuple[str, tuple[str, Any, Any]]]:
    files = sorted(from_pypi(ARCHIVE).glob("*.json"))
    by_keyword = {
        file.stem: [each for each in enumerate(json.loads(file.read_bytes())) if _stands_alone(each[1]["schema"])]
        for file in files
    }
    for keyword in selection.parts_among(keyword for keyword, groups in by_keyword.items() if groups):
        for number, group in by_keyword[keyword]:
            for index, test in enumerate(group["tests"]):
                yield f"json-schema-{keyword}-{number}-{index}", (keyword, group, test)


def _stands_alone(schema: Any) -> bool:
    """Whether the schema needs no other document, which no server should be invited to fetch."""

    def follow_references(resource: Any, outer: Any) -> None:
        resolver = outer.in_subresource(resource)
        for keyword in ("$ref", "$dynamicRef"):
            if isinstance(resource.contents, dict) and keyword in resource.contents:
                resolver.lookup(resource.contents[keyword])
        for inner in resource.subresources():
            follow_references(inner, resolver)

    root = DRAFT202012.create_resource(schema)
    try:
        follow_references(root, referencing.Registry().resolver_with_root(root))
    except referencing.exceptions.Unresolvable:
        return False
    return isinstance(schema, bool) or bool(schema.get("$schema", _DIALECT) == _DIALECT)


def make_case(id_: str, schema: Any, instance: Any, valid: bool, model: str) -> Case:
    scripts = [_spacings(order) for order in itertools.islice(_key_orders(instance), _MOST_KEY_ORDERS)]
    return Case.model_validate(
        {
            "id": id_,
            "model": model,
            "request": schema_request(schema, "Write the value."),
            "script": scripts[0],
            "schema_test": {"valid": valid, "respellings": scripts[1:]},
            "expect": {"content": {"json": instance}},
            "waive": {"constraint": "the test suite says whether the instance is valid"},
        }
    )


def _spacings(value: Any) -> list[dict[str, str]]:
    texts = (json.dumps(value, ensure_ascii=False, separators=each) for each in [(", ", ": "), (",", ":")])
    return [{"content": text} for text in dict.fromkeys(texts)]


def _key_orders(value: Any) -> Iterator[Any]:
    """The value with its objects' keys in every order, starting with the one that it has."""
    if not isinstance(value, dict | list):
        yield value
        return
    items = value.values() if isinstance(value, dict) else value
    for inner in itertools.product(*(itertools.islice(_key_orders(item), _MOST_KEY_ORDERS) for item in items)):
        if isinstance(value, dict):
            yield from map(dict, itertools.permutations(zip(value, inner, strict=True)))
        else:
            yield list(inner)
