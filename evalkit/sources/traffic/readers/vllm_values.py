"""The values on the lines of vLLM's log: bodies as pydantic dumps them, and the rest as Python prints it."""

import ast
import contextlib
import json
import re
from typing import Any, NamedTuple

from evalkit.protocol.endpoints import Reply, ToolCall, as_list, as_mapping
from evalkit.sources.traffic.entries import Found

UNREADABLE = (ValueError, SyntaxError, LookupError, TypeError, RecursionError)
_TEXT = r"""None|'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+\""""
_PROMPT = re.compile(rf"({_TEXT}), prompt_token_ids: (.{{0,400}})")
_OUTPUT = re.compile(rf"output: ({_TEXT}), (?:output_token_ids: (.*), )?finish_reason: (\w+)")
_CALL = re.compile(r"([^\s(]+)\(")
_DEFAULTS_OF_MESSAGES = {"mm_payload": "tensors", "min_tokens": 0}
_SAMPLING_FIELDS = ("temperature", "top_p", "seed", "stop", "max_tokens", "n")


class Output(NamedTuple):
    text: str
    ids: list[int]
    finish_reason: str
    was_streamed: bool


def body_as_sent(text: str, endpoint: str) -> dict[str, Any] | None:
    """vLLM logs a body as it has parsed it, with fields renamed and defaults filled in."""
    for whole in (text, text + "}"):  # 0.31 cuts the last character
        with contextlib.suppress(ValueError, RecursionError):
            body = as_mapping(json.loads(whole))
            return _messages_as_sent(body) if endpoint == "messages" else _as_sent(body)
    return None


def _as_sent(body: dict[str, Any]) -> dict[str, Any]:
    wanted = as_mapping(body.get("response_format"))
    _rename(wanted.get("json_schema"), "json_schema")
    _rename(as_mapping(body.get("text")).get("format"), "schema_")
    for structure in as_list(wanted.get("structures")):
        _rename(structure, "structural_tag_schema")
    if isinstance(body.get("structured_outputs"), dict):
        body["structured_outputs"] = _set_keys(body["structured_outputs"])
    if body.get("tool_choice") == "none" and not body.get("tools"):
        del body["tool_choice"]
    return body


def _rename(holder: Any, name: str) -> None:
    if name in as_mapping(holder):
        holder["schema"] = holder.pop(name)


def _set_keys(given: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in given.items() if value is not None and value is not False and key[0] != "_"}


def _messages_as_sent(body: dict[str, Any]) -> dict[str, Any]:
    def without_nulls(value: Any, key: str = "") -> Any:
        if key in ("input", "input_schema", "schema", "chat_template_kwargs") or not isinstance(value, dict | list):
            return value
        if isinstance(value, list):
            return list(map(without_nulls, value))
        return {name: without_nulls(inner, name) for name, inner in value.items() if inner is not None}

    _rename(as_mapping(body.get("output_config")).get("format"), "json_schema")
    return {key: value for key, value in without_nulls(body).items() if _DEFAULTS_OF_MESSAGES.get(key) != value}


def ids_in(text: str) -> list[int]:
    return list(map(int, re.findall(r"\d+", text)))


def prompt_of(line: str) -> tuple[str, list[int]]:
    """The text, and the first of its token ids."""
    if not (found := _PROMPT.match(line)):
        raise ValueError
    return ast.literal_eval(found[1]) or "", ids_in(found[2].partition("]")[0])[:40]


def output_of(line: str, was_streamed: bool, earlier_ids: list[int]) -> Output:
    """Up to 0.27 the ids are on this line, and later on the one before."""
    if not (found := _OUTPUT.fullmatch(line)):
        raise ValueError
    return Output(ast.literal_eval(found[1]) or "", ids_in(found[2] or "") or earlier_ids, found[3], was_streamed)


def completion_request(prompt: str, params: str) -> dict[str, Any] | None:
    with contextlib.suppress(*UNREADABLE, AttributeError):
        given = _keywords(ast.parse(params.rpartition(", lora_request")[0], mode="eval").body)
        request = {key: given[key] for key in _SAMPLING_FIELDS if given.get(key) not in (None, [])}
        wanted = {"structured_outputs": _set_keys(given["structured_outputs"])} if given["structured_outputs"] else {}
        return {"prompt": prompt} | request | wanted
    return None


def _keywords(call: Any) -> dict[str, Any]:
    """Of a printed object. Nothing is run."""
    wanted = (each for each in call.keywords if each.arg != "extra_args")
    return {e.arg: _keywords(e.value) if isinstance(e.value, ast.Call) else ast.literal_eval(e.value) for e in wanted}


def add_reply(found: Found, outputs: list[Output]) -> None:
    """A plain chat reply is logged after its parsers, without its reasoning. Any other is the model's own text."""
    first = outputs[0]
    found.is_cut |= first.finish_reason == "length"
    if first.was_streamed or found.endpoint in ("completions", "responses"):
        found.text = first.text
    elif found.reply is None:
        replies = tuple(map(_parsed_reply, outputs))
        if all(replies):
            found.reply = replies
        else:
            found.needs_tokens = "the calls of a plain reply that also has text"


def _parsed_reply(output: Output) -> Reply | None:
    """Calls are logged only where there is no content."""
    if output.text.startswith("[tool_calls: ") and output.text.endswith(")]"):
        calls, at = [], len("[tool_calls: ")
        with contextlib.suppress(ValueError, RecursionError):
            while call := _CALL.match(output.text, at):
                end = json.JSONDecoder().raw_decode(output.text, call.end())[1]
                calls.append(ToolCall(call[1], output.text[call.end() : end]))
                at = end + len("), ")
            return Reply(tool_calls=calls, finish_reason=output.finish_reason)
        return None
    return None if output.finish_reason == "tool_calls" else Reply(output.text, finish_reason=output.finish_reason)
