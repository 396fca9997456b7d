"""The words that belong to the APIs, to JSON Schema and to evalkit. Any other may be somebody's own."""

import functools
import re
import typing
from typing import Any

import jsonschema_specifications

from evalkit.core.paths import PACKAGE
from evalkit.formats import Case
from evalkit.protocol.endpoints.fields import ALL_FIELDS

# Those of vLLM's own fields and of structural tags, and the values that JSON Schema's documents give only in prose.
_FURTHER = """json regex choice grammar json_object structural_tag whitespace_pattern disable_any_whitespace
disable_additional_properties structures triggers begin end tag tags triggered_tags tags_with_separator separator
sequence elements or const_string any_text value excludes style at_least_one stop_after_first qwen_xml reasoning_content
enable_thinking continuous_usage_stats nullable discriminator propertyName mapping date-time date time duration email
hostname ipv4 ipv6 uri uri-reference uuid binary byte int32 int64 float double stop length tool_calls"""


@functools.cache
def api_words() -> frozenset[str]:
    """The keys of a request or a case, and the values that come from a fixed list."""
    from anthropic.types.message_create_params import MessageCreateParamsBase
    from openai.types.chat.completion_create_params import CompletionCreateParamsBase
    from openai.types.responses.response_create_params import ResponseCreateParamsBase

    words = {*ALL_FIELDS, *_FURTHER.split()}
    kinds: list[Any] = [CompletionCreateParamsBase, ResponseCreateParamsBase, MessageCreateParamsBase]
    for kind in kinds:  # the list grows as it is walked
        hints = typing.get_type_hints(kind) if isinstance(kind, type) and issubclass(kind, dict) else {}
        inner = [*hints.values(), *typing.get_args(kind)]
        words |= {*hints, *(each for each in inner if isinstance(each, str))}
        kinds += [each for each in inner if each not in kinds]
    registry = jsonschema_specifications.REGISTRY
    schemas: list[Any] = [Case.model_json_schema(), *map(registry.contents, registry)]
    for schema in schemas:
        if isinstance(schema, dict):
            named = [*schema.get("properties", ()), *schema.get("enum", ()), schema.get("const"), schema.get("$schema")]
            words |= {each for each in named if isinstance(each, str)}
        schemas += schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else []
    return frozenset(words)


@functools.cache
def own_words() -> frozenset[str]:
    """Those that evalkit's findings are worded with, in lower case."""
    files = (file for name in ("checks", "protocol", "running", "sources") for file in (PACKAGE / name).rglob("*.py"))
    return frozenset(word for file in files for word in re.findall("[a-z]+", file.read_text(encoding="utf-8").lower()))
