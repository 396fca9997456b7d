"""The requests whose replies are spoiled. None has an `expect`, so only the standing checks can catch a mutant."""

from typing import Any

import evalkit

_CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
_TOOLS = {
    "chat": {"type": "function", "function": {"name": "weather", "description": "Forecast.", "parameters": _CITY}},
    "responses": {"type": "function", "name": "weather", "description": "Forecast.", "parameters": _CITY},
    "messages": {"name": "weather", "description": "Forecast.", "input_schema": _CITY},
}
_OSLO, _ROME = ({"name": "weather", "arguments": {"city": city}} for city in ("Oslo", "Rome"))
_TURNS: dict[str, dict[str, Any]] = {
    "answer": {"reasoning": "Let me think.", "content": "It is mild today."},
    "call": {"reasoning": "Look it up.", "calls": [_OSLO]},
    "two-calls": {"reasoning": "Look up both.", "calls": [_OSLO, _ROME]},
    "cut": {"reasoning": "Hm.", "content": "One, two, three, four, five, six, seven, eight, nine, ten, eleven."},
}
_QUESTION = "What is the weather?"
_ROOMY_LIMIT, _TIGHT_LIMIT = 200, 18


def right_cases(model: str) -> list[evalkit.Case]:
    documents = [_conversation(endpoint, name) for endpoint in _TOOLS for name in _TURNS]
    documents += [
        _conversation("chat", "answer", n=2) | {"id": "chat-two-choices"},
        _completion("answer", max_tokens=_ROOMY_LIMIT),
        _completion("cut", max_tokens=3),
        _completion("two-choices", max_tokens=_ROOMY_LIMIT, n=2),
    ]
    return evalkit.load_cases([document | {"model": model} for document in documents])


def _conversation(endpoint: str, name: str, **more: Any) -> dict[str, Any]:
    limit = _TIGHT_LIMIT if name == "cut" else _ROOMY_LIMIT
    request: dict[str, Any] = {"messages": [{"role": "user", "content": _QUESTION}], "max_tokens": limit}
    if endpoint == "responses":
        request = {"input": _QUESTION, "max_output_tokens": limit}
    if "calls" in _TURNS[name]:
        request["tools"] = [_TOOLS[endpoint]]
    return {"id": f"{endpoint}-{name}", "endpoint": endpoint, "request": request | more, "script": [_TURNS[name]]}


def _completion(name: str, **settings: Any) -> dict[str, Any]:
    request = {"prompt": _QUESTION} | settings
    return {"id": f"completions-{name}", "endpoint": "completions", "request": request, "script": ["It is mild today."]}
