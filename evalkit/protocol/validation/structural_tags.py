"""Checks content against the parts of a structural tag that carry a constraint."""

from collections.abc import Iterator
from typing import Any

from evalkit.protocol.validation.judge import Judge, UnjudgedError

_LEAVES = {"json_schema": ("json", "json_schema"), "regex": ("regex", "pattern"), "grammar": ("grammar", "grammar")}


def _tags(node: Any) -> Iterator[dict[str, Any]]:
    if isinstance(node, dict) and isinstance(node.get("begin"), str):
        yield (
            node
            if "content" in node
            else node | {"content": {"type": "json_schema", "json_schema": node.get("schema", {})}}
        )
    elif isinstance(node, dict | list) and not (isinstance(node, dict) and node.get("type") in _LEAVES):
        for inner in node.values() if isinstance(node, dict) else node:
            yield from _tags(inner)


def _leaf_problem(format_: dict[str, Any], text: str, cut: bool, judge: Judge) -> str | None:
    if format_.get("type") == "any_text":
        return None
    if format_.get("type") == "const_string":
        return judge.problem("choice", [format_["value"]], text, cut)
    if format_.get("type") not in _LEAVES or format_.get("style", "json") != "json":
        raise UnjudgedError(f"evalkit cannot judge a structural tag of the type {format_.get('type')!r}")
    kind, key = _LEAVES[format_["type"]]
    return judge.problem(kind, format_[key], text, cut)


def structural_tag_problem(tag: Any, content: str, cut: bool, markers: list[str], judge: Judge) -> str | None:
    tags = list(_tags(tag))
    if not tags:
        return _leaf_problem(tag.get("format") or {}, content, cut, judge)
    found = [each for each in tags if each["begin"] and each["begin"] in content]
    for each in found:
        ends = [each["end"]] if isinstance(each.get("end"), str) else each.get("end") or []
        for rest in content.split(each["begin"])[1:]:
            body = min((rest.partition(end)[0] for end in ends if end), key=len, default=rest)
            if problem := _leaf_problem(each["content"], body, cut and body == rest, judge):
                return f"after {each['begin']!r}: {problem}"
    # A tag that opens with the model's markers is consumed by the parser, which leaves its body as content.
    consumed = [
        each["content"]
        for each in tags
        if any(marker in each["begin"] for marker in markers) and each["content"].get("type") != "any_text"
    ]
    if found or not consumed:
        return None
    problems = [_leaf_problem(format_, content, cut, judge) for format_ in consumed]
    return problems[0] if all(problems) else None
