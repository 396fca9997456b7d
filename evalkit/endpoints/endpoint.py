"""What every endpoint says of itself, with the ways that most of them share."""

from typing import Any

from evalkit.endpoints.demands import Demands, as_mapping, constraint_of
from evalkit.endpoints.reply import Reply, ToolCall, error_text, quoted


class Endpoint:
    name: str
    path: str  # below /v1
    prompt_key: str
    limit_keys: tuple[str, ...] = ("max_tokens",)  # the first that is set counts
    stop_key = "stop"
    is_raw = False  # no template writes its prompt, and no parser reads its output
    can_loop = False

    def demands(self, request: dict[str, Any]) -> Demands:
        offered = request.get("tools")
        tools = [as_mapping(tool) for tool in offered] if isinstance(offered, list) else []
        functions = [as_mapping(tool.get("function", tool)) for tool in tools]
        choice = request.get("tool_choice") or "auto"
        named = as_mapping(as_mapping(choice).get("function", choice)).get("name")
        if isinstance(choice, dict):
            choice = "named" if named else {"any": "required", "none": "none"}.get(str(choice.get("type")), "auto")
        format_ = as_mapping(request.get("response_format") or self.own_format(request))
        template_settings = as_mapping(request.get("chat_template_kwargs"))
        return Demands(
            tools={str(f["name"]): f.get("parameters", f.get("input_schema")) for f in functions if "name" in f},
            tool_choice=str(choice),
            named_tool=named,
            constraint=constraint_of(format_, as_mapping(request.get("structured_outputs"))),
            max_tokens=next((request[key] for key in self.limit_keys if isinstance(request.get(key), int)), None),
            has_stop_text=bool(request.get(self.stop_key)),
            thinking=not self.is_raw and template_settings.get("enable_thinking") is not False,
        )

    def own_format(self, request: dict[str, Any]) -> Any:
        """The response format, where this API does not call it `response_format`."""
        return None

    def body(self, request: dict[str, Any], stream: bool) -> dict[str, Any]:
        return {key: value for key, value in request.items() if key != "stream_options"} | {"stream": stream}

    def sampling_keys(self, seed: int, is_vllm: bool, wants_tokens: bool) -> dict[str, Any]:
        """Keys that make a real model's reply repeatable, and that ask for its token ids."""
        return {}

    def read(self, events: list[Any]) -> Reply:
        """`events` is the deltas of a stream, or the one body of a plain reply."""
        reply = Reply()
        calls: dict[Any, ToolCall] = {}
        for event in events:
            if event.get("error") or event.get("type") == "error":
                reply.error = error_text(event)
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

    def history(self, reply: Reply, results: dict[str, str], user: str | None, turn: int) -> list[dict[str, Any]]:
        """What an agent adds to the prompt: the reply, then each call's result or else what the user says."""
        raise NotImplementedError
