"""What the chat and completions APIs share: numbered choices, in a body or spread over chunks."""

from typing import Any

from evalkit.core import Finding
from evalkit.protocol.endpoints.demands import as_mapping
from evalkit.protocol.rules.api_rules import ApiRules, Problems


class ChoiceRules(ApiRules):
    def choices_asked(self, request: dict[str, Any]) -> int:
        return int(request.get("n") or 1)

    def body_rules(self, request: dict[str, Any], body: Any) -> Problems:
        if body["id"] == "":
            yield Finding("empty", "body: id")
        if sorted(choice["index"] for choice in body["choices"]) != list(range(self.choices_asked(request))):
            yield Finding("misnumbered", "body: choices[].index", "choices asked for")

    def stream_rules(self, request: dict[str, Any], events: list[Any]) -> Problems:
        if events[0]["id"] == "":
            yield Finding("empty", "chunk: id")
        for key in ("id", "model", "created"):
            if any(chunk.get(key) != events[0].get(key) for chunk in events):
                yield Finding("changes", f"chunk: {key}")
        by_index: dict[int, list[Any]] = {}
        for chunk in events:
            for choice in chunk["choices"]:
                by_index.setdefault(choice["index"], []).append(choice)
        if sorted(by_index) != list(range(self.choices_asked(request))):
            yield Finding("misnumbered", "chunk: choices[].index", "choices asked for")
        for pieces in by_index.values():
            if any(piece.get("finish_reason") for piece in pieces[:-1]):
                yield Finding("too_late", "chunk: a choice's delta", "its finish_reason")
            elif not pieces[-1].get("finish_reason"):
                yield Finding("unfinished", "stream: a choice", "a finish_reason")
            yield from self.choice_rules(pieces)
        if any(chunk.get("usage") and not chunk["choices"] for chunk in events[:-1]):
            yield Finding("too_late", "chunk: it", "the usage chunk")
        elif as_mapping(request.get("stream_options")).get("include_usage") and not events[-1].get("usage"):
            yield Finding("unfinished", "stream: it", "the usage that include_usage asks for")

    def choice_rules(self, pieces: list[Any]) -> Problems:
        """What must hold of one choice's pieces."""
        yield from ()


def is_vllm_finish(field: str, value: Any) -> bool:
    return field == "choices[].finish_reason" and value == "repetition"
