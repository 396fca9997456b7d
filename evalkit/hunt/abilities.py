"""What a family's format can spell without ambiguity, learnt by having its profile spell a few turns."""

from typing import Any, NamedTuple

from evalkit.core import UnsupportedError
from evalkit.formats import Call, Turn
from evalkit.models.profile import ModelProfile

_PROBE = "Qzx"


class Abilities(NamedTuple):
    profile: ModelProfile
    reasons: bool
    can_stop_thinking: bool
    calls: bool
    several_calls: bool
    marks_calls: bool  # a marker tells a call from prose, so one turn can hold both
    call_opening: str  # the first character of a turn that is only a call
    shows_types: bool  # 7 and "7" are spelled differently, so a parser needs no schema
    quotable_markers: tuple[str, ...]  # those that can stand inside a string argument and not end it

    @classmethod
    def of(cls, profile: ModelProfile) -> "Abilities":
        def spell_calls(*values: Any, content: str | None = None) -> str:
            calls = [Call(name="f", arguments={"key": value}) for value in values]
            try:
                return profile.spell(Turn(content=content, calls=calls), thinking=False)
            except UnsupportedError:  # a chat template may refuse two calls, or prose beside one
                return ""

        thought = Turn(reasoning=_PROBE, content="Hello.")
        call = spell_calls(_PROBE)
        escapes_strings = f'{_PROBE}\\"' in spell_calls(f'{_PROBE}"')
        # Special tokens are left out: they end the turn, or vanish in decoding.
        kept_tokens = profile.stand_in.added_tokens if profile.stand_in else []
        return cls(
            profile=profile,
            reasons=_PROBE in profile.spell(thought),
            can_stop_thinking=profile.spell(thought) != profile.spell(thought, thinking=False),
            calls=_PROBE in call,
            several_calls=spell_calls(_PROBE, _PROBE).count(_PROBE) == 2,
            marks_calls=any(marker in call for marker in profile.markers) and _PROBE in spell_calls(1, content=_PROBE),
            call_opening=call.lstrip()[:1],
            shows_types=spell_calls(7) != spell_calls("7"),
            quotable_markers=tuple(
                m for m in profile.markers if m in kept_tokens and (escapes_strings or m not in call)
            ),
        )

    def holds_marker(self, text: str) -> bool:
        return any(marker in text for marker in self.profile.markers)

    @property
    def near_markers(self) -> list[str]:
        """Text that starts as a marker does, which a streaming parser must hold back and then let go."""
        markers = self.profile.markers
        starts = [marker[:end] for end in (1, 2, 5, -1) for marker in markers]
        misspelt = [f"{marker[:-1]}s{marker[-1]}" for marker in markers]
        return [text for text in dict.fromkeys(starts + misspelt) if text and not self.holds_marker(text)]
