"""Replies that are known to be right. What the installed SDK finds in them is its own doing, and not a server's.

So a release of `openai` or `anthropic` that demands a new field, or calls its helpers otherwise, fails no reply.
They were recorded from vLLM 0.36.0's Rust front end, and have reasoning, prose and a call.
"""

import functools
import json
from typing import Any, NamedTuple

from evalkit.core import Finding
from evalkit.core.paths import CATALOG
from evalkit.protocol.rules import API_RULES
from evalkit.protocol.rules.frames import DONE_DATA, frames_of


class RightReply(NamedTuple):
    request: dict[str, Any]
    body: Any
    raw: bytes  # streamed


@functools.cache
def right_reply(endpoint: str) -> RightReply:
    lines = map(json.loads, (CATALOG / "right-replies.jsonl").read_bytes().splitlines())
    own, is_named = next(line for line in lines if line["endpoint"] == endpoint), API_RULES[endpoint].names_events
    frames = [
        (f"event: {event['type']}\n" if is_named else "") + f"data: {json.dumps(event)}" for event in own["events"]
    ]
    frames += [] if is_named else [f"data: {DONE_DATA}"]
    return RightReply(own["request"], own["body"], "".join(f"{frame}\n\n" for frame in frames).encode())


@functools.cache
def false_findings(endpoint: str) -> list[Finding]:
    rules, right = API_RULES[endpoint], right_reply(endpoint)
    return [*rules.plain_problems({}, right.body), *rules.stream_problems(right.request, frames_of(right.raw))]


@functools.cache
def sdk_reads_a_right_stream(endpoint: str) -> bool:
    try:
        return all(reply.content for reply in API_RULES[endpoint].sdk_replies(right_reply(endpoint).raw))
    except Exception:
        return False
