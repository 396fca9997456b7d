"""Whether a family thinks by default, and the template arguments that change that."""

from typing import Any, NamedTuple

from evalkit.formats import Turn
from evalkit.models.profile import ModelProfile
from evalkit.models.templates.prompt import Prompt
from evalkit.models.templates.samples import THOUGHT, USUAL_SWITCH, ThinkingSwitch, thinking_switch


class Thinking(NamedTuple):
    switch: ThinkingSwitch | None
    has_parser: bool
    is_off_by_default: bool

    @classmethod
    def of(cls, profile: ModelProfile) -> "Thinking":
        switch = _switch(profile)
        has_parser = bool(profile.options.get("reasoning-parser") or profile.detect_parsers)
        return cls(switch, has_parser, bool(switch and _is_default(profile, switch.off)))

    @property
    def usual_settings(self) -> dict[str, Any]:
        """With no parser, nothing would take the reasoning out of the content."""
        return self.switch.off if self.switch and not self.has_parser else {}

    def is_surely_off(self, settings: dict[str, Any]) -> bool:
        """Under a switch of another name, only the template's text tells."""
        return self.switch is USUAL_SWITCH and (
            settings == USUAL_SWITCH.off or (not settings and self.is_off_by_default)
        )


def _switch(profile: ModelProfile) -> ThinkingSwitch | None:
    if profile.spelling is not None:
        turn = Turn(reasoning=THOUGHT, content="Yes.")
        return USUAL_SWITCH if profile.spell(turn) != profile.spell(turn, thinking=False) else None
    if not profile.jinja():
        return USUAL_SWITCH if str(profile.options.get("tokenizer-mode")).startswith("deepseek") else None
    return thinking_switch(profile.deriver().render, profile.template_settings)


def _is_default(profile: ModelProfile, settings: dict[str, Any]) -> bool:
    """Whether a request that gives these settings gets the same prompt as one that gives none."""
    if profile.spelling is not None or not profile.jinja():
        return False
    render, defaults = profile.deriver().render, profile.template_settings
    return render(Prompt(settings=defaults), True) == render(Prompt(settings=defaults | settings), True)
