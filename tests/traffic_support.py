"""Logged requests and replies, as a gateway would write them."""

import json

from support import WEATHER

ASK = {"model": "theirs", "messages": [{"role": "user", "content": "Weather in Oslo?"}], "tools": [WEATHER]}


def chat_reply(content=None, finish="stop", **message):
    message = {"role": "assistant", "content": content} | message
    return {"object": "chat.completion", "choices": [{"index": 0, "message": message, "finish_reason": finish}]}


def call_reply(name="weather", finish="tool_calls", arguments='{"city": "Oslo"}', **message):
    calls = [{"id": "call_1", "type": "function", "function": {"name": name, "arguments": arguments}}]
    return chat_reply(None, finish, tool_calls=calls, **message)


def logged(name, request=ASK, response=None, path="/v1/chat/completions", **more):
    return {"request_id": name, "path": path, "status": 200, "request": request, "response": response} | more


def json_lines(*records):
    return "".join(f"{each if isinstance(each, str) else json.dumps(each)}\n" for each in records)


def saved_log(folder, *records, name="log.jsonl"):
    (folder / name).write_text(json_lines(*records))
    return folder / name
