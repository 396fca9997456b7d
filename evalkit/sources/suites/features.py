"""What a client can demand of any model. Where the request binds it, the model would rather write something else."""

import contextlib
from collections.abc import Iterator
from typing import Any, NamedTuple

from evalkit.core import UnsupportedError
from evalkit.formats import Case, Turn
from evalkit.models.profile import ModelProfile, load_model
from evalkit.models.thinking import Thinking
from evalkit.protocol.endpoints import ENDPOINTS
from evalkit.protocol.validation.judge import Judge
from evalkit.sources.suites.round_trip import WAIVED, Variant, written_turn
from evalkit.sources.suites.selection import Selection
from evalkit.sources.turns.named import EXAMPLES, TOOL_NAME
from evalkit.sources.turns.translation import TRANSLATIONS
from evalkit.sources.turns.twists import Example, Twist
from evalkit.sources.turns.usual import keys_for

TOOL_CHOICE, CONSTRAINTS, APIS, DRAFTS = "tool_choice", "constraints", "APIs", "drafts"
_SKY = {"type": "object", "properties": {"sky": {"type": "string"}}, "required": ["sky"], "additionalProperties": False}
_SCHEMA = {"response_format": {"type": "json_schema", "json_schema": {"name": "weather", "schema": _SKY}}}
_REQUIRED = {"tool_choice": "required"}
_NAMED = {"tool_choice": {"type": "function", "function": {"name": TOOL_NAME}}}
_CALL, _RELUCTANT = Twist("call"), Twist("reluctant")
_FORCED: Example = (_CALL, _RELUCTANT)


class Feature(NamedTuple):
    kind: str
    title: str
    demand: dict[str, Any]
    example: Example = (_RELUCTANT,)
    endpoint: str = "chat"
    thinks: bool = True  # if the model can
    bug: str = ""  # the catalog's case that a constraint which does not hold here repeats


_DRAFTED_END = Twist("drafts", {"place": {"token": "eos", "slot": 1}})
_FEATURES = {
    "required": Feature(TOOL_CHOICE, "tool_choice required forces a call", _REQUIRED, _FORCED),
    "named": Feature(TOOL_CHOICE, "A named tool_choice forces that call", _NAMED, _FORCED),
    "none": Feature(TOOL_CHOICE, "Under tool_choice none, an answer comes back", {"tool_choice": "none"}, ()),
    "required-no-thinking": Feature(
        TOOL_CHOICE, "tool_choice required forces a call with thinking off", _REQUIRED, _FORCED, thinks=False
    ),
    "schema": Feature(CONSTRAINTS, "A schema holds on the answer", _SCHEMA),
    "schema-no-thinking": Feature(CONSTRAINTS, "A schema holds with thinking off", _SCHEMA, thinks=False),
    "json-object": Feature(
        CONSTRAINTS, "json_object holds on the answer", {"response_format": {"type": "json_object"}}
    ),
    "choice": Feature(CONSTRAINTS, "A choice holds on the answer", {"structured_outputs": {"choice": ["sun", "rain"]}}),
    "schema-with-tools": Feature(
        CONSTRAINTS, "A schema holds when tools are offered", _SCHEMA | {"tool_choice": "auto"}
    ),
    "completions": Feature(APIS, "A completion comes back", {}, (), "completions"),
    "completions-schema": Feature(
        APIS, "A schema holds on a completion", _SCHEMA, endpoint="completions", bug="completions-grammar"
    ),
    "responses-required": Feature(APIS, "tool_choice required forces a call", _REQUIRED, _FORCED, "responses"),
    "responses-schema": Feature(APIS, "A schema holds on the answer", _SCHEMA, endpoint="responses"),
    "messages-required": Feature(APIS, "tool_choice any forces a call", _REQUIRED, _FORCED, "messages"),
    "messages-schema": Feature(APIS, "A schema holds on the answer", _SCHEMA, endpoint="messages"),
    "drafts-call": Feature(DRAFTS, "A call comes back when every draft is right", {}, (_CALL,)),
    "drafts-required": Feature(
        DRAFTS,
        "A call is forced when half of the drafts are right",
        _REQUIRED,
        (*_FORCED, Twist("drafts", {"accuracy": 0.5})),
    ),
    "drafts-schema": Feature(DRAFTS, "A schema holds when every draft is right", _SCHEMA),
    "drafts-end": Feature(DRAFTS, "A reply ends where a draft ends it", _SCHEMA, (_DRAFTED_END,)),
}


def cases(selection: Selection) -> Iterator[Case]:
    profile = load_model(selection.model)
    thinking, asked = Thinking.of(profile), EXAMPLES["one-call"]
    is_off = thinking.is_off_by_default and thinking.has_parser
    on = thinking.switch.on if thinking.switch and is_off else thinking.usual_settings
    thinks = bool(written_turn(profile, Variant(EXAMPLES["answer"], on))[0].reasoning)
    off = thinking.switch.off if thinking.switch and thinks else None
    names = [name for name in selection.parts_among(_FEATURES) if _FEATURES[name].thinks or off is not None]
    with contextlib.closing(Judge()) as judge:
        for id_, name in selection.sample((f"feature-{name}", name) for name in names):
            feature = _FEATURES[name]
            api, settings = ENDPOINTS[feature.endpoint], on if feature.thinks else off
            chat = asked.chat_request(profile.call_id) | feature.demand
            if _CALL not in feature.example and "tool_choice" not in chat:
                del chat["tools"]
            chat |= {"chat_template_kwargs": settings} if settings and not api.is_raw else {}
            request = TRANSLATIONS[feature.endpoint](chat)
            reasons = thinks and feature.thinks
            keys = keys_for(feature.example, api.demands(request), asked.turn.calls, reasons, judge, api.is_raw)
            keys |= {"title": feature.title, "endpoint": feature.endpoint, "spec": int(feature.kind == DRAFTS)}
            keys |= {"tags": {"suite": selection.suite, "part": name, "kind": feature.kind}, "waive": WAIVED}
            if feature.bug:
                keys["tags"]["bug"] = feature.bug
            if feature.example[:2] == _FORCED:
                keys["tags"]["bug"] = "gemma4-required-not-enforced"
                keys["script"][2:2] = _after_its_prose(keys["script"][0], keys["script"][1], profile)
            yield Case.model_validate({"id": id_, "model": selection.model, "request": request} | keys)


def _after_its_prose(prose: Turn, call: Turn, profile: ModelProfile) -> list[Turn]:
    """Some grammars let the model say its piece, and only then demand the call."""
    both = call.model_copy(update={"content": prose.content})
    with contextlib.suppress(UnsupportedError):
        return [both] if not (profile.spelling or profile.jinja()) or str(prose.content) in profile.spell(both) else []
    return []
