"""The input and output files of OpenAI's and Anthropic's batches. `vllm run-batch` uses OpenAI's."""

from collections.abc import Iterator
from typing import Any

from evalkit.protocol.endpoints import as_mapping
from evalkit.sources.traffic.entries import Format, Found

OPENAI, ANTHROPIC = Format("an OpenAI batch"), Format("an Anthropic batch")
_FAILED = 500  # an errored or expired request has no reply, and need not have been a bad one


def read(record: dict[str, Any]) -> Iterator[Found]:
    if not isinstance(name := record.get("custom_id"), str | int):
        return
    response, result = as_mapping(record.get("response")), as_mapping(record.get("result"))
    if "params" in record:
        yield Found(ANTHROPIC, name, endpoint="messages", request=record["params"])
    elif "type" in result:
        is_refused = as_mapping(as_mapping(result.get("error")).get("error")).get("type") == "invalid_request_error"
        status = 200 if result["type"] == "succeeded" else 400 if is_refused else _FAILED
        yield Found(ANTHROPIC, name, status=status, reply=result.get("message"))
    elif "body" in record and "response" not in record and "raw_text" not in record:
        yield Found(OPENAI, name, path=str(record.get("url") or ""), request=record["body"])
    elif "body" not in record and ("status_code" in response or record.get("error")):
        yield Found(OPENAI, name, status=response.get("status_code", _FAILED), reply=response.get("body"))
