"""OpenTelemetry spans as OTLP JSON, with OpenInference's attributes or those of the GenAI conventions."""

import json
from collections.abc import Iterator
from typing import Any

from evalkit.protocol.endpoints import as_list, as_mapping
from evalkit.sources.traffic.bodies import is_reply, is_request, unpacked
from evalkit.sources.traffic.entries import Format, Found

SPANS = Format("OpenTelemetry spans")
OPENINFERENCE = Format("OpenInference spans", "fields sent in extra_body, such as structured_outputs")
GENAI = Format(
    "OpenTelemetry GenAI spans", "schemas, tool_choice, vLLM's own fields such as structured_outputs, and often tools"
)
_GENAI_FIELDS = (
    "model",
    "temperature",
    "top_p",
    "top_k",
    "max_tokens",
    "seed",
    "frequency_penalty",
    "presence_penalty",
)
_NO_CONTENT = "the span holds no messages; set OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=span_only"
_Keys = dict[str, Any]


def read(record: _Keys) -> Iterator[Found]:
    for resource in as_list(record.get("resourceSpans")):
        for scope in resource.get("scopeSpans") or []:
            for span in scope.get("spans") or []:
                yield _span(span.get("spanId"), _mapping(span.get("attributes") or []))
    if record.keys() & {"resourceLogs", "resourceMetrics"}:
        yield Found(SPANS, other="not a span")
    if isinstance(record.get("attributes"), dict) and "span_id" in as_mapping(record.get("context")):
        yield _span(record["context"]["span_id"], record["attributes"])  # as the SDK's console exporter prints one


def _mapping(pairs: list[_Keys]) -> _Keys:
    return {pair["key"]: _value(pair.get("value") or {}) for pair in pairs}


def _value(typed: _Keys) -> Any:
    kind, value = next(iter((typed or {"": None}).items()))
    if kind == "arrayValue":
        return [_value(each) for each in value.get("values", [])]
    return _mapping(value.get("values", [])) if kind == "kvlistValue" else int(value) if kind == "intValue" else value


def _span(name: str, attributes: _Keys) -> Found:
    if attributes.get("openinference.span.kind") == "LLM":
        return _openinference(Found(OPENINFERENCE, name, status=200), attributes)
    operation = attributes.get("gen_ai.operation.name") or attributes.get("llm.request.type")
    if operation in ("chat", "text_completion", "completion", "generate_content"):
        return _genai(Found(GENAI, name, endpoint="chat", status=200), attributes)
    return Found(SPANS, name, path=str(operation or ""), other="a span of something else")


def _openinference(found: Found, attributes: _Keys) -> Found:
    request, reply = (unpacked(attributes.get(key)) for key in ("input.value", "output.value"))
    if is_request(request) and "model" in request:  # a client's own body
        found.request, found.reply = request, reply if is_reply(reply) else None
    elif messages := [_message(each) for each in _listed(attributes, "llm.input_messages.")]:
        tools = [unpacked(each.get("tool.json_schema")) for each in _listed(attributes, "llm.tools.")]
        fields = as_mapping(unpacked(attributes.get("llm.invocation_parameters")))
        found.request = fields | {"messages": messages} | ({"tools": tools} if tools else {})
        answers = map(_message, _listed(attributes, "llm.output_messages."))
        found.reply = _choices([(each, attributes.get("llm.finish_reason")) for each in answers])
    if found.request is None or "__REDACTED__" in json.dumps([found.request, found.reply]):
        found.problem = "the span holds no whole request; unset OPENINFERENCE_HIDE_INPUTS and its like"
    return found


def _listed(attributes: _Keys, prefix: str) -> list[_Keys]:
    """A list is flattened into keys such as `PREFIX.0.message.role`."""
    items: dict[int, _Keys] = {}
    for key, value in attributes.items():
        if key.startswith(prefix):
            number, _, rest = key.removeprefix(prefix).partition(".")
            items.setdefault(int(number), {})[rest] = value
    return [items[number] for number in sorted(items)]


def _message(flat: _Keys) -> _Keys:
    message = {
        key: flat[name] for key in ("role", "content", "name", "tool_call_id") if (name := f"message.{key}") in flat
    }
    if parts := _listed(flat, "message.contents."):
        texts = [{"type": p.get("message_content.type"), "text": p.get("message_content.text")} for p in parts]
        message["content"] = _content(texts)
    calls = [
        _call(each.get("tool_call.id"), each.get("tool_call.function.name"), each.get("tool_call.function.arguments"))
        for each in _listed(flat, "message.tool_calls.")
    ]
    return message | ({"tool_calls": calls} if calls else {})


def _genai(found: Found, attributes: _Keys) -> Found:
    def listed(key: str) -> list[_Keys]:
        if isinstance(value := unpacked(attributes.get(f"gen_ai.{key}")), str):
            raise ValueError(f"gen_ai.{key} is not whole JSON; raise OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT")
        return as_list(value)

    if not (given := listed("input.messages")):
        found.problem = _NO_CONTENT
        return found
    system = [{"role": "system", "parts": parts}] if (parts := listed("system_instructions")) else []
    request = {key: attributes[name] for key in _GENAI_FIELDS if (name := f"gen_ai.request.{key}") in attributes}
    request["messages"] = [message for each in [*system, *given] for message in _chat_messages(each)]
    if stops := attributes.get("gen_ai.request.stop_sequences"):
        request["stop"] = stops
    if tools := listed("tool.definitions"):
        bare = ({key: value for key, value in each.items() if key != "type" and value is not None} for each in tools)
        request["tools"] = [{"type": "function", "function": each.get("function", each)} for each in bare]
    answers = [(_chat_messages(each)[-1], each.get("finish_reason")) for each in listed("output.messages")]
    found.request, found.reply = request, _choices(answers)
    if attributes.get("gen_ai.operation.name") == "text_completion":
        found.endpoint, request["prompt"] = "completions", [each["content"] for each in request.pop("messages")]
    return found


def _chat_messages(given: _Keys) -> list[_Keys]:
    """The conventions keep a tool's result as a part, where chat has a message for each."""
    results, texts, message = [], [], {"role": given.get("role")}
    for part in given.get("parts") or []:
        if part["type"] == "tool_call_response":
            results.append({"role": "tool", "tool_call_id": part.get("id"), "content": _as_text(part.get("response"))})
        elif part["type"] == "tool_call":
            message.setdefault("tool_calls", []).append(_call(part.get("id"), part["name"], part.get("arguments")))  # type: ignore[union-attr]
        elif part["type"] == "reasoning":
            message["reasoning"] = part.get("content")
        else:
            texts.append({"type": part["type"], "text": part.get("content")})
    return results if results and not texts else [*results, message | {"content": _content(texts)}]


def _content(parts: list[_Keys]) -> Any:
    if any(part["type"] != "text" for part in parts):
        raise ValueError("a message holds an image or a file, which a span does not keep as it was sent")
    return parts if len(parts) > 1 else parts[0]["text"] if parts else None


def _call(id_: Any, name: Any, arguments: Any) -> _Keys:
    return {"id": id_, "type": "function", "function": {"name": name, "arguments": _as_text(arguments or {})}}


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _choices(answers: list[tuple[_Keys, Any]]) -> _Keys | None:
    choices = [{"index": n, "message": each, "finish_reason": ending} for n, (each, ending) in enumerate(answers)]
    return {"choices": choices} if choices else None
