"""How two builds' answers to one request differ, in what a client can see. Ids and times are left out."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from evalkit.core import shared_start
from evalkit.protocol.endpoints import ENDPOINTS, Reply, parsed_or_text, quoted
from evalkit.protocol.values import type_of, value_change

_TIME = re.compile(
    r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?|\d\d? [A-Z][a-z]{2,8} \d{4}|[A-Z][a-z]{2,8} \d\d?, \d{4}"
)
# Their types are compared and their values are not: they vary by themselves, or are compared as part of the reply.
_VALUE_VARIES = re.compile(
    r"(.*_)?(ids?|at|index)|created|system_fingerprint|signature|obfuscation|sequence_number|logprob|token_logprobs"
    r"|(prompt|input|total|cached|cache_\w+|completion|output|tool_output)_tokens\w*|max_output_tokens"
    r"|content|reasoning|reasoning_content|text|thinking|arguments|partial_json|delta|message|prompt_text"
)
_USERS_OWN = ("input", "parameters", "schema", "metadata", "metrics", "vllm_xargs", "top_logprobs", "prompt_logprobs")
_CONTEXT = 40
_Fields = dict[str, set[Any]]


NULL_LEFT_OUT = "a field that was null is left out"  # an SDK shows both as None, so this is only noted


class Difference(NamedTuple):
    what: str  # in evalkit's own words, the same for every request that has it
    before: str
    after: str


def excerpts(before: str, after: str) -> tuple[str, str]:
    """Each around the first place where they differ."""
    start = max(shared_start(before, after) - _CONTEXT, 0)
    lead = "…" if start else ""
    return lead + quoted(before[start:], 3 * _CONTEXT), lead + quoted(after[start:], 3 * _CONTEXT)


def prompt_differences(before: dict[str, Any], after: dict[str, Any]) -> Iterator[Difference]:
    """The arguments are stored exchanges."""
    first, second = (_TIME.sub("DATE", exchange.get("prompt") or "") for exchange in (before, after))
    if first and second and first != second:
        only_spaces = "".join(first.split()) == "".join(second.split())
        yield Difference(f"the prompt changes{' in its white space' if only_spaces else ''}", *excerpts(first, second))


def reply_of(endpoint: str, exchange: dict[str, Any]) -> Reply:
    """Of a stored exchange."""
    if exchange["status"] != 200:
        return Reply()
    try:
        return ENDPOINTS[endpoint].read(exchange["deltas"] or [exchange["body"]])
    except (LookupError, TypeError, AttributeError):
        return Reply(error=quoted(exchange["body"]))


def reply_differences(endpoint: str, before: dict[str, Any], after: dict[str, Any]) -> list[Difference]:
    if before["status"] != after["status"]:
        return [Difference(f"the status changes from {before['status']} to {after['status']}", "", "")]
    found = list(_in_meaning(reply_of(endpoint, before), reply_of(endpoint, after)))
    if any("white space" not in each.what for each in found):  # then the fields differ only as a result
        return found
    return [*found, *_in_fields(_fields(before), _fields(after))]


def _in_meaning(before: Reply, after: Reply) -> Iterator[Difference]:
    for name in ("content", "reasoning"):
        first, second = getattr(before, name) or "", getattr(after, name) or ""
        if first != second:
            how = " in its white space" if "".join(first.split()) == "".join(second.split()) else ""
            yield Difference(f"the {name} changes{how}", *excerpts(first, second))
    names = [[call.name for call in reply.tool_calls] for reply in (before, after)]
    if names[0] != names[1]:
        yield Difference("the calls change", *map(quoted, names))
    for old, new in zip(before.tool_calls, after.tool_calls, strict=True) if names[0] == names[1] else ():
        if old.arguments != new.arguments:
            change = value_change(parsed_or_text(old.arguments), parsed_or_text(new.arguments))
            what = change or "a call's arguments change in their white space, order or escapes"
            yield Difference(what, *excerpts(old.arguments, new.arguments))
    if before.finish_reason != after.finish_reason:
        yield Difference(f"finish_reason changes from {before.finish_reason} to {after.finish_reason}", "", "")


def _fields(exchange: dict[str, Any]) -> _Fields:
    """Each path's values. In a stream, a null says no more than a field that is left out."""
    fields: _Fields = defaultdict(set)
    is_stream = bool(exchange["deltas"])
    events = exchange["deltas"] or [exchange["body"]]
    pending = [(str(each.get("type", "")) if is_stream and isinstance(each, dict) else "", "", each) for each in events]
    for path, key, value in pending:
        if is_stream and value is None:
            continue
        is_plain = not isinstance(value, dict | list) and not _VALUE_VARIES.fullmatch(key)
        fields[path].add((type_of(value), value if is_plain else None))
        if isinstance(value, dict) and key not in _USERS_OWN:
            pending += [(f"{path}.{name}".lstrip("."), name, inner) for name, inner in value.items()]
        elif isinstance(value, list) and key not in _USERS_OWN:
            pending += [(f"{path}[{i.get('type', '') if isinstance(i, dict) else ''}]", key, i) for i in value]
    return fields


def _in_fields(before: _Fields, after: _Fields) -> Iterator[Difference]:
    """A new field, or a value where there was null, breaks no client."""
    gone, added = (
        sorted(path for path in one if path not in other) for one, other in [(before, after), (after, before)]
    )
    for path in gone:
        parent = re.sub(r"(^|\.)[^.\[\]]+$|\[[^\]]*\]$", "", path)
        if parent in gone or (parent and after.get(parent) == {("null", None)}):
            continue
        siblings = [new for new in added if new.rpartition(".")[0] == parent and after[new] == before[path]]
        fate = f"renamed to {siblings[0]}" if len(siblings) == 1 else "gone"
        was_null = before[path] == {("null", None)}
        yield Difference(NULL_LEFT_OUT, path, "") if was_null else Difference(f"the field {path} is {fate}", "", "")
    for path in sorted(before.keys() & after.keys()):
        old, new = ({kind for kind, _ in fields[path]} for fields in (before, after))
        if not new <= old and old != {"null"}:
            yield Difference(f"the field {path} turns from {' or '.join(sorted(old))} into {min(new - old)}", "", "")
        elif old == new and before[path] != after[path]:
            values = (", ".join(sorted(quoted(value, 60) for _, value in fields[path])) for fields in (before, after))
            yield Difference(f"the field {path} has another value", *values)
