"""What a family's format can spell without ambiguity, learnt by having it spell a few turns."""

import contextlib
import functools
import json
from dataclasses import replace
from typing import Any

from evalkit.core import UnsupportedError
from evalkit.formats import Call, Case, Turn
from evalkit.models.profile import ModelProfile
from evalkit.models.templates.prompt import Prompt, function_tool
from evalkit.models.templates.sandbox import RefusedError
from evalkit.models.thinking import Thinking
from evalkit.servers.backends.protocol import Server
from evalkit.sources.turns.spelling import spellings

_PROBE = "Qzx"
_KEY = {"type": "object", "properties": {"key": {"type": "string", "description": "Any."}}, "required": ["key"]}


class AmbiguousError(Exception):
    """The family cannot write this turn, or would spell it as it spells another, so no reply is the right one."""


class Abilities:
    def __init__(self, profile: ModelProfile, server: Server | None = None) -> None:
        """Only a model that has no Jinja template needs the server."""
        self.profile, self._server, self.thinking = profile, server, Thinking.of(profile)
        self._has_template = bool(profile.jinja()) and not profile.is_rendered_by_vllm
        usual, switch = self.thinking.usual_settings, self.thinking.switch
        thinks, call = self._thinks(usual), self._calls(_PROBE)
        self.can_stop_thinking = bool(switch and thinks and not self.thinking.is_off_by_default)
        self.can_start_thinking = bool(switch and not self.can_stop_thinking and self._thinks(switch.on))
        self.reasons = thinks or self.can_start_thinking
        self.calls = _PROBE in call
        self.several_calls = self._calls(_PROBE, _PROBE).count(_PROBE) == 2
        self.call_markers = sorted(
            (m for m in profile.markers if m in call and m not in profile.stop_tokens()), key=call.index
        )
        # A marker tells a call from prose, so one turn can hold both.
        self.marks_calls = bool(self.call_markers) and _PROBE in self._calls(1, content=_PROBE)
        self.marks_calls &= self._calls(1, content=_PROBE) != self._calls(1, reasoning=_PROBE)  # else it is reasoning
        self.call_opening = call.lstrip()[:1]
        self.shows_types = self._calls(7) != self._calls("7")  # so a parser needs no schema
        escapes_strings = f'{_PROBE}\\"' in self._calls(f'{_PROBE}"')
        # Special tokens are left out: they end the turn, or vanish in decoding.
        kept_tokens = profile.stand_in.added_tokens if profile.stand_in else []
        self.quotable_markers = [m for m in profile.markers if m in kept_tokens and (escapes_strings or m not in call)]

    def spell(self, turn: Turn, chat: dict[str, Any], both: bool = False) -> list[str]:
        """The turn as the model would write it for a chat request, and under a grammar its second choice."""
        case = Case(id="example", model=self.profile.id, request=chat)
        try:
            if self._has_template:  # a request that the template itself refuses says nothing of vLLM
                prompt = replace(Prompt.of(chat, True), tools=chat.get("tools", []))
                self.profile.deriver().render(prompt.with_settings(self.profile.template_settings), True)
            texts = spellings(turn, case, self.profile, self._server, both)
        except (UnsupportedError, RefusedError):
            raise AmbiguousError from None
        for value in (value for call in turn.calls for value in _strings_in(call.arguments)):
            # The start of a marker is always there, in the marker itself.
            holding = [marker for marker in self.profile.markers if value and value in marker and value != marker]
            if not _is_spelled(value, functools.reduce(lambda text, each: text.replace(each, "\0"), holding, texts[0])):
                raise AmbiguousError
        return texts

    def may_think(self, settings: dict[str, Any]) -> bool:
        is_written = self.profile.spelling is not None
        is_off = self.thinking.is_surely_off(settings) or (
            self.thinking.switch and settings == self.thinking.switch.off
        )
        return (self.thinking.has_parser or is_written) and not is_off

    def _probe(self, turn: Turn, settings: dict[str, Any]) -> str:
        chat = {"messages": [{"role": "user", "content": "Go on."}], "tools": [function_tool("f", _KEY)]}
        with contextlib.suppress(AmbiguousError):
            return self.spell(turn, chat | ({"chat_template_kwargs": settings} if settings else {}))[0]
        return ""

    def _thinks(self, settings: dict[str, Any]) -> bool:
        return self.may_think(settings) and _PROBE in self._probe(Turn(reasoning=_PROBE, content="Hello."), settings)

    def _calls(self, *values: Any, content: str | None = None, reasoning: str | None = None) -> str:
        calls = [Call(name="f", arguments={"key": value}) for value in values]
        turns = (Turn(reasoning=thought, content=content, calls=calls) for thought in (reasoning, "Hm."))
        text = next(filter(None, (self._probe(turn, self.thinking.usual_settings) for turn in turns)), "")
        return text.rpartition(self.profile.reasoning_end)[2] if self.profile.reasoning_end else text

    def holds_marker(self, text: str) -> bool:
        return any(marker in text for marker in self.profile.markers)

    @property
    def near_markers(self) -> list[str]:
        """Text that starts as a marker does, which a streaming parser must hold back and then let go."""
        markers = self.profile.markers
        starts = [marker[:end] for end in (1, 2, 5, -1) for marker in markers]
        misspelt = [f"{marker[:-1]}s{marker[-1]}" for marker in markers]
        return [text for text in dict.fromkeys(starts + misspelt) if text and not self.holds_marker(text)]


def _strings_in(value: Any) -> list[str]:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else []
    return [value] if isinstance(value, str) else [text for each in inner for text in _strings_in(each)]


def _is_spelled(value: str, text: str) -> bool:
    """Not if the template trims the value, or puts it between quotes and escapes nothing."""
    escaped = (json.dumps(value), json.dumps(value, ensure_ascii=False), repr(value))
    return any(each in text for each in escaped) or (
        value in text and f'"{value}"' not in text and f"'{value}'" not in text
    )
