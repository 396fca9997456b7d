"""Langfuse's observations, as its exports and its API give them. Keys are in snake case or in camel case."""

from collections.abc import Iterator
from typing import Any

from evalkit.protocol.endpoints import Reply, as_list, as_mapping
from evalkit.sources.traffic.bodies import is_reply, is_request, unpacked
from evalkit.sources.traffic.entries import Format, Found

FORMAT = Format("a Langfuse export", "tool_choice, stop texts, and vLLM's own fields such as structured_outputs")
_OF_RESPONSES = ("message", "reasoning", "function_call", "function_call_output")
# Its OpenAI wrapper writes these for a field that was not sent.
_UNSET = {"temperature": 1, "top_p": 1, "frequency_penalty": 0, "presence_penalty": 0}


def read(record: dict[str, Any]) -> Iterator[Found]:
    row = {key.replace("_", "").lower(): value for key, value in record.items()}
    is_observation = {"traceid", "starttime", "type"} <= row.keys()
    if not (is_observation or ({"id", "timestamp"} <= row.keys() and row.keys() & {"projectid", "htmlpath"})):
        return
    if is_request(record) and "messages" in record:
        return
    if inner := [each for each in as_list(row.get("observations")) if isinstance(each, dict)]:
        yield from (found for each in inner for found in read(each))
    elif row.get("type") == "GENERATION":
        yield _generation(row)
    else:
        yield Found(FORMAT, row.get("id"), path=str(row.get("type") or ""), other="not a generation")


def _generation(row: dict[str, Any]) -> Found:
    prompt, output = unpacked(row.get("input")), unpacked(row.get("output"))
    found = Found(FORMAT, row.get("id"), status=500 if row.get("level") == "ERROR" else 200)
    body = prompt if isinstance(prompt, dict) else {"messages": prompt}
    kinds = {as_mapping(each).get("type") for each in [*as_list(output), *as_list(body.get("messages"))]}
    if "messages" in body and not kinds.isdisjoint(_OF_RESPONSES):
        body = {"input" if key == "messages" else key: value for key, value in body.items()}
    if not is_request(body) or not all("role" in each for each in body.get("messages", [])):
        found.problem = "the generation's input is no list of messages; export it with the `io` fields"
        return found
    parameters = as_mapping(unpacked(row.get("modelparameters"))).items()
    fields = {key: unpacked(value) for key, value in parameters}
    fields = {k: v for k, v in fields.items() if v not in (None, "Infinity", float("inf"), _UNSET.get(k))}
    if wanted := as_mapping(unpacked(as_mapping(unpacked(row.get("metadata"))).get("response_format"))):
        fields["response_format"] = wanted
    found.request = fields | {"model": row.get("providedmodelname") or row.get("model")} | body
    found.reply = _reply(output, row.get("output"), "messages" not in body)
    return found


def _reply(output: Any, as_stored: Any, is_for_responses: bool) -> Any:
    """A streamed answer with no call is stored as its text alone."""
    items = list(map(as_mapping, as_list(output)))
    if is_for_responses and items and all(each.get("type") in _OF_RESPONSES for each in items):
        return {"object": "response", "status": "completed", "output": items}
    if items and all(each.get("role") == "assistant" for each in items):
        return {"choices": [{"index": number, "message": each} for number, each in enumerate(items)]}
    if is_reply(output):
        return output
    return (Reply(content=as_stored, finish_reason="stop"),) if as_stored and isinstance(as_stored, str) else None
