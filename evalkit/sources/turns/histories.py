"""The messages of an example's request."""

from typing import Any

from evalkit.formats import Call
from evalkit.models.templates.prompt import Message, history_call, with_arguments_as_text

TIME_TOOL = "get_time"
_WITH_A_CALL = {"earlier-calls", "earlier-prose", "earlier-reasoning", "result-parts"}


def has_earlier_call(chosen: dict[str, Any]) -> bool:
    return chosen.get("history") == "call" or bool(_WITH_A_CALL & chosen.keys())


def messages_of(chosen: dict[str, Any], call_id: str) -> list[Message]:
    """`chosen` has the value of each of the example's kinds of twist."""
    question = _parts("What is the weather?", "Be exact.") if "text-parts" in chosen else "What is the weather?"
    messages = [{"role": chosen["system"], "content": "Use metric units."}] if "system" in chosen else []
    messages.append({"role": "user", "content": question})
    if chosen.get("history") == "answer":
        messages += [{"role": "assistant", "content": "Where?"}, {"role": "user", "content": "In Norway."}]
    return messages + (_earlier_calls(chosen, call_id) if has_earlier_call(chosen) else [])


def _earlier_calls(chosen: dict[str, Any], call_id: str) -> list[Message]:
    zones = ["Europe/Rome", "Asia/Tokyo"][: 1 + ("earlier-calls" in chosen)]
    calls = [history_call(Call(name=TIME_TOOL, arguments={"zone": z}), call_id, n) for n, z in enumerate(zones)]
    turn = {"role": "assistant", "content": "First the time." * ("earlier-prose" in chosen), "tool_calls": calls}
    turn |= {"reasoning": "The hour matters here."} if "earlier-reasoning" in chosen else {}
    results = [
        _parts(text, "No delay.") if "result-parts" in chosen else text for text in ("It is noon.", "It is dusk.")
    ]
    answers = [{"role": "tool", "tool_call_id": c["id"], "content": r} for c, r in zip(calls, results, strict=False)]
    return [with_arguments_as_text(turn), *answers]


def _parts(*texts: str) -> list[dict[str, str]]:
    return [{"type": "text", "text": text} for text in texts]
