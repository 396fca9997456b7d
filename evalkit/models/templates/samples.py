"""A few turns that show a family's format, and how its template turns thinking on and off."""

import contextlib
from dataclasses import replace
from typing import Any, NamedTuple

from evalkit.core import UnsupportedError
from evalkit.formats import Call, Turn
from evalkit.models.templates.deriving import Deriver
from evalkit.models.templates.prompt import Prompt, function_tool
from evalkit.models.templates.sandbox import RefusedError, Render

THOUGHT, ANSWER = "Let me think.", "It is sunny."
_PARAMETERS = {
    "city": {"type": "string", "description": "Where."},
    "days": {"type": "integer", "description": "How long."},
}
_CALLS = [Call(name="get_weather", arguments={"city": city, "days": 3}) for city in ("Oslo", "San José")]
SAMPLE_PROMPT = Prompt(
    tools=[function_tool("get_weather", {"type": "object", "properties": _PARAMETERS, "required": ["city"]})]
)
_TURNS = (
    Turn(reasoning=THOUGHT, content=ANSWER),
    Turn(reasoning=THOUGHT, calls=_CALLS[:1]),
    Turn(reasoning=THOUGHT, calls=_CALLS),
    Turn(reasoning=THOUGHT, content=ANSWER, calls=_CALLS[:1]),
)


class ThinkingSwitch(NamedTuple):
    on: dict[str, Any]
    off: dict[str, Any]


USUAL_SWITCH = ThinkingSwitch({"enable_thinking": True}, {"enable_thinking": False})
_SWITCHES = (
    USUAL_SWITCH,
    ThinkingSwitch({"thinking": True}, {"thinking": False}),
    ThinkingSwitch({"thinking_mode": "enabled"}, {"thinking_mode": "disabled"}),
    ThinkingSwitch({"reasoning_effort": "high"}, {"reasoning_effort": "no_think"}),
)


def thinking_switch(render: Render, defaults: dict[str, Any]) -> ThinkingSwitch | None:
    """The first known pair of template arguments that changes the prompt."""
    for switch in _SWITCHES:
        with contextlib.suppress(RefusedError):
            on, off = (render(replace(SAMPLE_PROMPT, settings=defaults | each), True) for each in switch)
            # Some templates only print the effort that they are given, whatever it is.
            if on != off and (switch is USUAL_SWITCH or on[-40:] != off[-40:]):
                return switch
    return None


def sample_texts(deriver: Deriver, settings: dict[str, Any]) -> list[tuple[Turn, str]]:
    """The sample turns that the template writes."""
    texts = []
    for turn in _TURNS:
        with contextlib.suppress(UnsupportedError):
            texts.append((turn, deriver.spell(turn, SAMPLE_PROMPT.with_settings(settings)).text))
    return texts
