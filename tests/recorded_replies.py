"""Right replies, and a way to put any bytes through evalkit's own client.

A scripted vLLM 0.35.0 gave them. The empty `signature` that it leaves out of a thinking block's start is added.
"""

import json
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import httpx2

from evalkit.protocol.endpoints import ENDPOINTS
from evalkit.protocol.rules.frames import DONE_DATA, frames_of
from evalkit.running.sending.client import Client

RECORDED = Path(__file__).parent / "endpoints" / "recorded"
NAMES = sorted(path.stem for path in RECORDED.glob("*.sse"))
_ADDRESS = "http://127.0.0.1"
_CLIENT = Client(SimpleNamespace(base_url=_ADDRESS, api_url=f"{_ADDRESS}/v1", api_key="none", is_ours=True), 60)


def recorded_body(name):
    return json.loads((RECORDED / f"{name}.json").read_bytes())


def recorded_stream(name):
    return (RECORDED / f"{name}.sse").read_bytes()


def recorded_events(name):
    return [each.data if each.data == DONE_DATA else json.loads(each.data) for each in frames_of(recorded_stream(name))]


def as_stream(events):
    """Events that have a type are named by it, as in the APIs that have one."""
    blocks = []
    for event in events:
        is_named = isinstance(event, dict) and isinstance(event.get("type"), str)
        data = event if event == DONE_DATA else json.dumps(event, ensure_ascii=False)
        blocks.append((f"event: {event['type']}\n" if is_named else "") + f"data: {data}\n\n")
    return "".join(blocks).encode()


def received(name, *pieces, stream=True):
    """The exchange in which the request behind the recording `name` gets these bytes. Nothing is sent."""
    api = ENDPOINTS[name.split("-")[0]]
    request = api.body({"n": 2} if name.endswith("two-choices") else {}, stream)
    headers = {"content-type": "text/event-stream" if stream else "application/json"}
    response = httpx2.Response(200, headers=headers, content=iter(pieces))
    with mock.patch.object(httpx2.HTTPTransport, "handle_request", return_value=response):
        return _CLIENT.send(api, request)
