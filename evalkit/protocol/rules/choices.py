"""What the chat and completions APIs share: numbered choices, in a body or spread over chunks."""

from typing import Any

from evalkit.protocol.endpoints.demands import as_mapping
from evalkit.protocol.rules.api_rules import ApiRules, Problems


class ChoiceRules(ApiRules):
    def choices_asked(self, request: dict[str, Any]) -> int:
        return int(request.get("n") or 1)

    def body_rules(self, request: dict[str, Any], body: Any) -> Problems:
        if body["id"] == "":
            yield "body: id is empty"
        if sorted(choice["index"] for choice in body["choices"]) != list(range(self.choices_asked(request))):
            yield "body: choices[].index does not number the choices asked for, from 0"

    def stream_rules(self, request: dict[str, Any], events: list[Any]) -> Problems:
        if events[0]["id"] == "":
            yield "chunk: id is empty"
        for key in ("id", "model", "created"):
            if any(chunk.get(key) != events[0].get(key) for chunk in events):
                yield f"chunk: {key} changes during the stream"
        by_index: dict[int, list[Any]] = {}
        for chunk in events:
            for choice in chunk["choices"]:
                by_index.setdefault(choice["index"], []).append(choice)
        if sorted(by_index) != list(range(self.choices_asked(request))):
            yield "chunk: choices[].index does not number the choices asked for, from 0"
        for pieces in by_index.values():
            if any(piece.get("finish_reason") for piece in pieces[:-1]):
                yield "chunk: a choice goes on after its finish_reason"
            elif not pieces[-1].get("finish_reason"):
                yield "stream: a choice has no finish_reason"
            yield from self.choice_rules(pieces)
        if any(chunk.get("usage") and not chunk["choices"] for chunk in events[:-1]):
            yield "chunk: the usage chunk is not the last"
        elif as_mapping(request.get("stream_options")).get("include_usage") and not events[-1].get("usage"):
            yield "stream: the last chunk has no usage, though include_usage asks for it"

    def choice_rules(self, pieces: list[Any]) -> Problems:
        """What must hold of one choice's pieces."""
        yield from ()


def is_vllm_finish(field: str, value: Any) -> bool:
    return field == "choices[].finish_reason" and value == "repetition"
