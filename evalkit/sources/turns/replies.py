"""What the model writes under an example's twists, for any request: a hunt's own, or one from a log."""

from collections.abc import Iterable
from typing import Any

from evalkit.formats import Call, Turn
from evalkit.sources.turns.twists import Example, Twist, kinds_of

FORBIDDEN_ANSWER, _PROSE = "Maybe, who knows.", "I will look."


def twisted_text(text: str, twists: Iterable[Twist]) -> str:
    for piece, position in (twist.value for twist in twists):
        half = len(text) // 2
        middle = text[:half] + piece + text[half:]
        text = {"start": piece + text, "middle": middle, "end": text + piece, "alone": piece}[position]
    return text


def calls_of(example: Example, call: Call, other: Call, idle: Call) -> list[Call]:
    """`other` is a call of another tool, and `idle` one with no arguments."""
    calls = [call]
    for how in (twist.value for twist in example if twist.kind == "further-call"):
        calls.insert(0 if how == "first" else len(calls), {"same call": call, "no arguments": idle}.get(how, other))
    return calls


def turns_of(example: Example, usual: Turn, *, is_bound: bool, other: Call | None = None) -> list[Turn]:
    """What the model would rather write, if anything, and last the right turn. `is_bound` says that the request's
    constraint or `tool_choice` leaves it no choice."""
    kinds = kinds_of(example)

    def twisted(text: str | None, place: str) -> str | None:
        own = (twist for twist in example if twist.kind.startswith(f"{place}-") and isinstance(twist.value, tuple))
        return text and twisted_text(text, own)

    is_silent = {"empty-reasoning", "no-reasoning-block"} & kinds
    reasoning = None if is_silent else twisted(usual.reasoning, "reasoning")
    content = (
        usual.content if is_bound else twisted(_PROSE if usual.calls and "prose" in kinds else usual.content, "prose")
    )
    right = Turn(reasoning=reasoning, content=content, calls=usual.calls)
    if "call-in-reasoning" in kinds and usual.calls and not is_bound:
        right = right.model_copy(update={"layout": "calls-in-reasoning"})
    rather = []
    if is_bound and "call-for-answer" in kinds and other and not usual.calls:
        rather.append(Turn(reasoning=reasoning, calls=[other]))
    if is_bound and "reluctant" in kinds:
        rather.append(Turn(reasoning=reasoning, content=FORBIDDEN_ANSWER))
    if "single-call" in kinds and usual.calls[1:]:
        return [*rather, *([] if is_bound else [right]), right.model_copy(update={"calls": usual.calls[:1]})]
    return [*rather, right]


def timing_of(example: Example) -> dict[str, Any]:
    """The keys of a case that say how its tokens fall. A cut after a text that is never written falls near the end."""
    chosen = {twist.kind: twist.value for twist in example}
    cut = chosen.get("reasoning-limit") or ("\0" if "late-limit" in chosen else None)
    keys = {"deltas": chosen.get("deltas"), "drafts": chosen.get("drafts"), "cut_after": cut}
    return {key: value for key, value in keys.items() if value is not None}
