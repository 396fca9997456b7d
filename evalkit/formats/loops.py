"""What an agent does between the turns of a case's `loop`."""

from typing import Any

from evalkit.formats.case import Case
from evalkit.protocol.endpoints import Exchange, spent_tokens


def loop_is_spent(case: Case, exchanges: list[Exchange]) -> bool:
    assert case.loop
    budget = case.loop.token_budget
    return len(exchanges) >= case.loop.max_turns or (budget is not None and (spent_tokens(exchanges) or 0) >= budget)


def next_messages(case: Case, exchanges: list[Exchange]) -> list[dict[str, Any]] | None:
    """What an agent would add before it asks again; None if it would stop."""
    last = exchanges[-1]
    if not case.loop or not last.has_reply or last.was_blocked or (last.trace and last.trace.fault):
        return None
    if last.was_cut:  # half a call cannot be run, nor be sent back
        return [] if case.loop.on_cutoff == "retry" else None
    history = last.api.history(last.reply, case.loop.tool_results)
    if last.reply.tool_calls:
        return history
    user = next((turn.user for turn in case.loop.turns[len(exchanges) - 1 :]), None)
    return [*history, {"role": "user", "content": user}] if user else None
