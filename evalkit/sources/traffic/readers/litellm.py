"""LiteLLM's standard logging payload, and the rows of its spend logs."""

import json
from collections.abc import Iterator
from typing import Any

from evalkit.protocol.endpoints import ENDPOINTS, as_list, as_mapping
from evalkit.protocol.endpoints.fields import defined_fields
from evalkit.sources.traffic.bodies import unpacked
from evalkit.sources.traffic.entries import Format, Found

STANDARD = Format(
    "LiteLLM's standard payload", "vLLM's own fields, such as structured_outputs, chat_template_kwargs and top_k"
)
SPEND = Format("LiteLLM's spend logs")
_ENDPOINTS = {
    "completion": "chat",
    "text_completion": "completions",
    "responses": "responses",
    "anthropic_messages": "messages",
}
# What LiteLLM writes in place of a text, or of a part of one.
_MARKS = {
    "litellm_truncated skipped": "LiteLLM cut a text of it short; raise MAX_STRING_LENGTH_PROMPT_IN_DB",
    "...truncated by litellm": "LiteLLM cut a text of it short; use a logger that takes large payloads",
    "[base64_data truncated: ": "LiteLLM left its image or file out",
    "redacted-by-litellm": "LiteLLM left its messages out; unset turn_off_message_logging",
    "REDACTED_BY_LITELM": "LiteLLM masked a value in it",
}
_NO_PROMPTS = "the row holds no request; set store_prompts_in_spend_logs"


def read(record: dict[str, Any]) -> Iterator[Found]:
    is_standard = "model_parameters" in record
    if "call_type" not in record or not (is_standard or record.keys() & {"spend", "proxy_server_request"}):
        return
    call = str(record["call_type"] or "completion")  # the row of a failure may name none
    found = Found(STANDARD if is_standard else SPEND, record.get("id" if is_standard else "request_id"))
    found.endpoint = _ENDPOINTS.get(call) or _ENDPOINTS.get(call.removeprefix("a"), "")
    if not found.endpoint:
        found.path, found.other = call, "another kind of call"
        yield found
        return
    if is_standard:
        found.request = _from_standard(record, found)
    else:
        body = unpacked(record.get("proxy_server_request"))
        found.request = as_mapping(body).get("body", body)  # some releases store the whole HTTP request
        found.problem = "" if body else _NO_PROMPTS
    found.reply, found.status = unpacked(record.get("response")) or None, _status(record)
    found.problem = _altered(found) or found.problem
    yield found


def _status(record: dict[str, Any]) -> int:
    if record.get("status") != "failure":
        return 200
    error = record.get("error_information") or as_mapping(unpacked(record.get("metadata"))).get("error_information")
    return 400 if str(as_mapping(error).get("error_code")) == "400" else 500


def _from_standard(record: dict[str, Any], found: Found) -> dict[str, Any]:
    """It keeps every API's prompt under `messages`, and the other fields as it sent them on."""
    prompt, fields = record.get("messages"), dict(as_mapping(record["model_parameters"]))
    if found.endpoint == "completions" and isinstance(prompt, list):
        prompt = [as_mapping(each).get("content", each) for each in prompt]
    if found.endpoint == "messages":
        found.lacks = "" if "system" in fields else "the system prompt of a Messages request"
        fields = _as_for_messages(fields)
    model = record.get("model_group") or record.get("model")
    return fields | {"model": model, ENDPOINTS[found.endpoint].prompt_key: prompt}


def _as_for_messages(fields: dict[str, Any]) -> dict[str, Any]:
    """LiteLLM logs the messages as they came, and these after it has turned them into chat's."""

    def tool(given: dict[str, Any]) -> dict[str, Any]:
        function = as_mapping(given.get("function"))
        return {"input_schema" if key == "parameters" else key: value for key, value in function.items()} or given

    if "tools" in fields:
        fields["tools"] = [tool(as_mapping(each)) for each in as_list(fields["tools"])]
    if isinstance(choice := fields.get("tool_choice"), str):
        fields["tool_choice"] = {"type": "any" if choice == "required" else choice}
    elif function := as_mapping(as_mapping(choice).get("function")):
        fields["tool_choice"] = {"type": "tool", "name": function.get("name")}
    if schema := as_mapping(as_mapping(fields.pop("response_format", None)).get("json_schema")).get("schema"):
        fields["output_config"] = {"format": {"type": "json_schema", "schema": schema}}
    return {"stop_sequences" if key == "stop" else key: value for key, value in fields.items()}


def _altered(found: Found) -> str:
    """It also masks its own additions and a reply's `system_fingerprint`, which nothing here reads."""
    request, reply = found.request, as_mapping(found.reply)
    request = defined_fields(found.endpoint, request) if isinstance(request, dict) else request
    said = [reply.get(key) for key in ("choices", "output", "content", "text")] if reply else found.reply
    text = json.dumps([request, said])
    return next((why for mark, why in _MARKS.items() if mark in text), "")
