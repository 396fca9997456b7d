"""What a model's template writes, its parser must read back: each kind of turn, on each endpoint."""

import contextlib
from collections.abc import Iterator
from typing import Any, NamedTuple

from evalkit.core import UnsupportedError
from evalkit.formats import Call, Case, Turn
from evalkit.models.profile import ModelProfile, load_model
from evalkit.models.templates.prompt import Prompt
from evalkit.models.thinking import Thinking
from evalkit.protocol.validation.judge import Judge
from evalkit.sources.suites.selection import Selection, safe_id
from evalkit.sources.turns.abilities import Abilities, AmbiguousError
from evalkit.sources.turns.awkward import AWKWARD_TEXT, awkward_arguments
from evalkit.sources.turns.named import EXAMPLES, THOUGHT, Example
from evalkit.sources.turns.translation import TRANSLATIONS

_ENDPOINTS = ("chat", "responses", "messages")
_AWKWARD = "awkward"  # a part that runs only when it is named
WAIVED = {"usage": "Several parsers miscount reasoning in every reply, which would hide what they read."}


class Variant(NamedTuple):
    example: Example
    settings: dict[str, Any]  # for the chat template


def cases(selection: Selection) -> Iterator[Case]:
    profile = load_model(selection.model)
    variants = _variants(profile)
    chosen = selection.parts_among([*_ENDPOINTS, *EXAMPLES, "thinking-off", "thinking-on", _AWKWARD])
    if selection.parts and _AWKWARD in chosen:
        variants |= (awkward := _awkward_variants(profile))
        chosen = [*chosen, *awkward]
    endpoints = [name for name in _ENDPOINTS if name in chosen] or list(_ENDPOINTS)
    turns = [name for name in variants if name in chosen or set(chosen) <= set(_ENDPOINTS)]
    entries = ((f"round-trip-{turn}-{endpoint}", (turn, endpoint)) for endpoint in endpoints for turn in turns)
    for id_, (turn, endpoint) in selection.sample(entries):
        example, settings = variants[turn]
        written, spelling = written_turn(profile, variants[turn])
        request = TRANSLATIONS[endpoint](example.chat_request(profile.call_id)) | (
            {"chat_template_kwargs": settings} if settings else {}
        )
        expect = {
            "finish_reason": "tool_calls" if written.calls else "stop",
            "reasoning": written.reasoning,
            "content": written.content,
            "tool_calls": [call.model_dump() for call in written.calls],
        }
        tags = {"suite": selection.suite, "part": turn, "spelling": spelling}
        keys = {"endpoint": endpoint, "request": request, "script": [written], "expect": expect, "tags": tags}
        yield Case.model_validate({"id": id_, "title": example.title, "model": selection.model, "waive": WAIVED} | keys)


def _variants(profile: ModelProfile) -> dict[str, Variant]:
    """Every turn as the server thinks by default, and a call with thinking switched the other way."""
    thinking = Thinking.of(profile)
    variants = {name: Variant(example, thinking.usual_settings) for name, example in EXAMPLES.items()}
    if (switch := thinking.switch) and thinking.has_parser:
        thinks = written_turn(profile, variants["answer"])[0].reasoning and not thinking.is_off_by_default
        name, settings = ("thinking-off", switch.off) if thinks else ("thinking-on", switch.on)
        variants[name] = Variant(EXAMPLES["one-call"]._replace(title=f"A call with {name.replace('-', ' ')}"), settings)
    return variants


def _awkward_variants(profile: ModelProfile) -> dict[str, Variant]:
    """The audit's awkward values and texts, less those that the family cannot spell without ambiguity."""
    typed, call = EXAMPLES["strings"], EXAMPLES["strings"].turn.calls[0]
    typed = typed._replace(parameters=typed.parameters | EXAMPLES["numbers"].parameters)
    plain = call.arguments | EXAMPLES["numbers"].turn.calls[0].arguments
    with contextlib.closing(Judge()) as judge:
        ways = awkward_arguments(plain, typed.chat_request("")["tools"][0]["function"]["parameters"], None, judge)
    turns = {f"A call with {way}": Turn(calls=[Call(name=call.name, arguments=values)]) for way, values in ways.items()}
    turns["An answer with quotes and markup"] = Turn(content=AWKWARD_TEXT)
    variants, can = {}, Abilities(profile) if profile.spelling is not None or profile.jinja() else None
    for title, turn in turns.items():
        with contextlib.suppress(AmbiguousError):
            if can:
                can.spell(
                    turn.model_copy(update={"reasoning": THOUGHT if can.reasons else None}),
                    typed.chat_request(profile.call_id),
                )
            name = safe_id(title.lower().partition(" ")[2].replace(",", "").replace(" ", "-"))
            variants[name] = Variant(typed._replace(title=title, turn=turn), Thinking.of(profile).usual_settings)
    return variants


def written_turn(profile: ModelProfile, variant: Variant) -> tuple[Turn, str]:
    """The turn, with reasoning if the model would write some here, and how its spelling is known."""
    plain, thinking = variant.example.turn, Thinking.of(profile)
    turn = plain if thinking.is_surely_off(variant.settings) else plain.model_copy(update={"reasoning": THOUGHT})
    if profile.spelling is not None:
        return (turn if THOUGHT in profile.spell(turn) else plain), "written"
    if not thinking.has_parser:
        turn = plain
    if not profile.jinja():
        return turn, "derived"
    request = variant.example.chat_request(profile.call_id) | {"chat_template_kwargs": variant.settings}
    prompt = Prompt.of(request, is_chat=True).with_settings(profile.template_settings)
    for candidate in (turn, plain):  # some templates take prose or reasoning beside a call, and not both
        with contextlib.suppress(UnsupportedError):
            spelled = profile.deriver().spell(candidate, prompt)
            if not candidate.reasoning or THOUGHT in spelled.text:
                return candidate, "guessed" if spelled.guess else "derived"
    return plain, "derived"  # its trials will say why it cannot be
