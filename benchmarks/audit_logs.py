"""A seeded gateway's log, for the audit's benchmarks. Its applications each send one shape of request."""

import json
import random
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]
_WORDS = ["the", "order", "parcel", "late", "refund", "invoice", "thanks", "please", "Tuesday", "42", "3.5"]
_WORDS += ["café", "don't", "(again)", "a/b", "東京", "🙂", '"soon"']
_TOOLS = {
    "find_order": {"order": {"type": "string"}},
    "refund": {"amount": {"type": "number"}, "notify": {"type": "boolean"}},
    "write_note": {"text": {"type": "string"}, "labels": {"type": "array", "items": {"type": "string"}}},
}
_SCHEMAS = {name: {"type": "object", "properties": keys, "required": list(keys)} for name, keys in _TOOLS.items()}
_CHAT_TOOLS = [{"type": "function", "function": {"name": n, "parameters": s}} for n, s in _SCHEMAS.items()]
_FORMAT = {"type": "json_schema", "json_schema": {"name": "note", "schema": _SCHEMAS["write_note"]}}


class Traffic:
    """Each method gives a path, a request and a reply."""

    def __init__(self, seed: int = 0) -> None:
        self.random = random.Random(seed)

    def text(self, most: int = 20) -> str:
        return " ".join(self.random.choices(_WORDS, k=self.random.randint(2, most))).capitalize() + "."

    def arguments(self, name: str) -> Json:
        values = {"order": f"A-{self.random.randrange(10**5)}", "amount": self.random.randrange(10**4) / 4}
        values |= {"notify": self.random.random() < 0.5, "text": self.text(), "labels": [self.text(2)]}
        return {key: values[key] for key in _TOOLS[name]}

    def turns(self) -> list[Json]:
        return [{"role": "user", "content": self.text(200)}]

    def chat(self, request: Json, finish: str = "stop", **message: Any) -> tuple[str, Json, Any]:
        choice = {"index": 0, "message": {"role": "assistant", "reasoning": self.text()} | message}
        return (
            "chat/completions",
            {"messages": self.turns()} | request,
            {"choices": [choice | {"finish_reason": finish}]},
        )

    def answer(self, **request: Any) -> tuple[str, Json, Any]:
        return self.chat(request, content=self.text(40))

    def call(self, name: str = "", arguments: Json | None = None, **request: Any) -> tuple[str, Json, Any]:
        name = name or self.random.choice(list(_TOOLS))
        function = {"name": name, "arguments": json.dumps(arguments or self.arguments(name), ensure_ascii=False)}
        calls = [{"id": "call_1", "type": "function", "function": function}]
        return self.chat({"tools": _CHAT_TOOLS} | request, "tool_calls", content=None, tool_calls=calls)

    def schema(self) -> tuple[str, Json, Any]:
        return self.chat({"response_format": _FORMAT}, content=json.dumps(self.arguments("write_note")))

    def after_result(self) -> tuple[str, Json, Any]:
        called = self.call()[2]["choices"][0]["message"]
        result = {"role": "tool", "tool_call_id": "call_1", "content": self.text(100)}
        return self.answer(tools=_CHAT_TOOLS, messages=[*self.turns(), called, result])

    def streamed(self) -> tuple[str, Json, Any]:
        deltas = [{"delta": {"content": f"{word} "}} for word in self.text().split()]
        events = [{"choices": [each]} for each in [*deltas, {"delta": {}, "finish_reason": "stop"}]]
        stream = "".join(f"data: {json.dumps(event)}\n\n" for event in events) + "data: [DONE]\n\n"
        return "chat/completions", {"messages": self.turns(), "stream": True}, stream

    def completion(self) -> tuple[str, Json, Any]:
        reply = {"choices": [{"text": self.text(), "finish_reason": "stop"}]}
        return "completions", {"prompt": self.text(200), "max_tokens": 64}, reply

    def response(self) -> tuple[str, Json, Any]:
        tools = [{"type": "function"} | tool["function"] for tool in _CHAT_TOOLS]
        call = {"type": "function_call", "name": "refund", "arguments": json.dumps(self.arguments("refund"))}
        return "responses", {"input": self.text(200), "tools": tools}, {"status": "completed", "output": [call]}

    def message(self) -> tuple[str, Json, Any]:
        tools = [{"name": name, "input_schema": schema} for name, schema in _SCHEMAS.items()]
        block = {"type": "tool_use", "id": "toolu_1", "name": "find_order", "input": self.arguments("find_order")}
        reply = {"type": "message", "role": "assistant", "content": [block], "stop_reason": "tool_use"}
        return "messages", {"messages": self.turns(), "max_tokens": 512, "tools": tools}, reply

    def ordinary(self, count: int) -> Iterator[Json]:
        return self._drawn([self.answer, self.call, self.schema, self.after_result], count)

    def varied(self, count: int) -> Iterator[Json]:
        named = {"type": "function", "function": {"name": "refund"}}
        further: list[Callable[[], tuple[str, Json, Any]]] = [
            lambda: self.call(tool_choice="required"),
            lambda: self.call("refund", tool_choice=named),
            lambda: self.answer(tools=_CHAT_TOOLS, tool_choice="none"),
            lambda: self.answer(include_reasoning=False, temperature=0.7, stop=["\nUser:"]),
            lambda: self.answer(chat_template_kwargs={"enable_thinking": False}),
            lambda: self.chat({"max_tokens": 40}, "length", content=self.text(40)[:-1]),
        ]
        others = [self.streamed, self.completion, self.response, self.message, *further]
        return self._drawn([self.answer, self.call, self.schema, self.after_result] * 3 + others, count)

    def _drawn(self, kinds: list[Any], count: int) -> Iterator[Json]:
        return (line(f"ordinary-{number}", *self.random.choice(kinds)()) for number in range(count))


def line(name: str, path: str, request: Json, reply: Any, status: int = 200) -> Json:
    return {"request_id": name, "path": f"/v1/{path}", "status": status, "request": request, "response": reply}


def write_log(path: Path, lines: Iterable[Json]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(each) + "\n" for each in lines)
    return path
