"""What every endpoint says of itself, with the ways that most of them share."""

from typing import Any

from evalkit.protocol.endpoints.demands import (
    CONSTRAINT_KEYS,
    Demands,
    as_list,
    as_mapping,
    constraints_of,
    tool_choice_of,
    tools_of,
)
from evalkit.protocol.endpoints.reply import Reply, ToolCall, quoted
from evalkit.protocol.endpoints.said import Said

_MEDIA_TYPES = ("image", "audio", "video", "file", "document")
# The fields that some check holds a reply to, or that ask nothing of it.
_JUDGED = (
    "model", "stream", "stream_options", "vllm_xargs", "user", "metadata", "tools", "tool_choice",
    "parallel_tool_calls", "include_stop_str_in_output",
)  # fmt: skip


class Endpoint:
    name: str
    path: str  # below /v1
    prompt_key: str
    own_keys: tuple[str, ...] = ()  # further fields that are judged
    limit_keys: tuple[str, ...] = ("max_tokens",)  # the first that is set counts
    stop_key = "stop"
    is_raw = False  # no template writes its prompt, and no parser reads its output
    must_name_stop = False  # a reply says which stop text ended it
    stops_after_named_call = False  # a forced call may end with `stop`, not `tool_calls`

    def demands(self, request: dict[str, Any]) -> Demands:
        known = (*_JUDGED, *CONSTRAINT_KEYS, *self.own_keys, *self.limit_keys, self.prompt_key, self.stop_key)
        unread = [key for key, value in request.items() if key not in known and value is not None]
        choice, allowed = tool_choice_of(request.get("tool_choice"))
        one_call = as_mapping(request.get("tool_choice")).get("disable_parallel_tool_use") is True
        format_ = as_mapping(request.get("response_format") or self.own_format(request, unread))
        return Demands(
            tools=tools_of(request.get("tools"), unread),
            tool_choice=choice,
            allowed_tools=allowed,
            single_call=one_call or request.get("parallel_tool_calls") is False,
            constraints=constraints_of(request, format_, unread),
            max_tokens=next((request[key] for key in self.limit_keys if isinstance(request.get(key), int)), None),
            stops=[stop for stop in as_list(request.get(self.stop_key)) if stop and isinstance(stop, str)],
            choices=self.choice_count(request),
            thinking=self.thinks(request),
            not_judged=unread,
        )

    def thinks(self, request: dict[str, Any]) -> bool:
        """The template's own switch wins over the API's, as it does in vLLM."""
        switch = as_mapping(request.get("chat_template_kwargs")).get("enable_thinking")
        return not self.is_raw and (not self.turns_thinking_off(request) if switch is None else switch is not False)

    def turns_thinking_off(self, request: dict[str, Any]) -> bool:
        return False

    def own_format(self, request: dict[str, Any], unread: list[str]) -> Any:
        """The response format, where this API does not call it `response_format`. Its neighbours go in `unread`."""
        return None

    def choice_count(self, request: dict[str, Any]) -> int:
        return 1

    def has_media(self, request: dict[str, Any]) -> bool:
        pending = list(as_list(request.get(self.prompt_key)))
        for part in map(as_mapping, pending):
            if _is_media(part):
                return True
            pending += as_list(part.get("content")) + as_list(part.get("output"))
        return False

    def without_media(self, request: dict[str, Any]) -> dict[str, Any]:
        """A few words stand where each image, sound or file was."""

        def of_text(part: Any) -> Any:
            if _is_media(keys := as_mapping(part)):
                return {
                    "type": "input_text"
                    if keys["type"].startswith("input_") and self.prompt_key == "input"
                    else "text",
                    "text": "(media)",
                }
            inner = {
                key: list(map(of_text, keys[key])) for key in ("content", "output") if isinstance(keys.get(key), list)
            }
            return keys | inner if inner else part

        return request | {self.prompt_key: list(map(of_text, as_list(request[self.prompt_key])))}

    def said(self, request: dict[str, Any], choice: int = 0) -> list[Said]:
        """The request's texts, in the order in which the prompt must hold them."""
        raise NotImplementedError

    def with_limit(self, request: dict[str, Any], tokens: int) -> dict[str, Any]:
        return request | dict.fromkeys(
            [key for key in self.limit_keys if key in request] or self.limit_keys[-1:], tokens
        )

    def body(self, request: dict[str, Any], stream: bool) -> dict[str, Any]:
        return {key: value for key, value in request.items() if key != "stream_options"} | {"stream": stream}

    def seed_keys(self, seed: int, is_vllm: bool) -> dict[str, Any]:
        """Those that make a real model's reply repeatable."""
        return {}

    @property
    def token_id_keys(self) -> dict[str, Any]:
        """Those that ask vLLM for a reply's token ids."""
        return {}

    def read(self, events: list[Any], choice: int = 0) -> Reply:
        """`events` is the deltas of a stream, or the one body of a plain reply."""
        reply = Reply(index=choice)
        calls: dict[Any, ToolCall] = {}
        for event in events:
            if event.get("type") == "error" or (event.get("error") and "output" not in event):
                reply.break_off(event)
            else:
                self.read_event(event, reply, calls)
        reply.tool_calls = list(calls.values())
        return reply

    def read_alone(self, event: Any) -> Reply:
        """What one delta adds. A malformed one gives a reply with an error."""
        try:
            return self.read([event])
        except (LookupError, TypeError, AttributeError):
            return Reply(error=f"malformed: {quoted(event)}")

    def read_event(self, event: dict[str, Any], reply: Reply, calls: dict[Any, ToolCall]) -> None:
        raise NotImplementedError

    def ends_stream(self, event: dict[str, Any]) -> bool:
        """Whether a stream is whole after this event, with no `[DONE]`."""
        return "error" in event or event.get("type") == "error"

    def assembled(self, deltas: list[Any]) -> Any:
        """A stream's raw fields, in the shape of a plain reply's body."""
        raise NotImplementedError

    def history(self, reply: Reply, results: dict[str, str]) -> list[dict[str, Any]]:
        """What an agent adds to the conversation: the reply as it came, and then a result for each call."""
        raise NotImplementedError

    def results(self, reply: Reply, results: dict[str, str]) -> list[dict[str, Any]]:
        """The results alone, for a server that has kept the reply."""
        raise NotImplementedError


def joined(whole: Any, piece: Any, key: str = "") -> Any:
    """A streamed value with a further piece: text grows, and the entries of a list meet by their `index`."""
    if isinstance(whole, dict) and isinstance(piece, dict):
        return whole | {name: joined(whole.get(name), value, name) for name, value in piece.items()}
    if isinstance(whole, list) and isinstance(piece, list):
        entries = {as_mapping(entry).get("index", (number,)): entry for number, entry in enumerate(whole)}
        for entry in piece:
            place = as_mapping(entry).get("index", (len(entries),))
            entries[place] = joined(entries.get(place), entry)
        return list(entries.values())
    is_label = key in ("id", "object", "model", "role", "type", "finish_reason", "system_fingerprint")
    if isinstance(whole, str) and isinstance(piece, str) and not is_label:
        return whole + piece
    return whole if piece is None else piece


def _is_media(part: dict[str, Any]) -> bool:
    return bool(set(str(part.get("type")).split("_")) & set(_MEDIA_TYPES)) and "call" not in str(part.get("type"))
