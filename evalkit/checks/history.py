from evalkit.checks.check import Evidence, check
from evalkit.checks.prompt import PROMPT_KINDS, prompt_problem
from evalkit.core import Finding

_KINDS = {
    "refused": "sent back as history, the reply's calls got {subject}: {error}",
    **{kind: f"with the reply's calls sent back as history, {words}" for kind, words in PROMPT_KINDS.items()},
}


@check(78, "the server does not take its own calls back", _KINDS, "history")
def history(evidence: Evidence) -> Finding | None:
    """The reply's calls are sent back as history, with results, and the server refuses them or loses a part."""
    exchange = evidence.exchange
    if not exchange.has_reply:
        answer = exchange.transport or f"status {exchange.meant_status}"
        return Finding("refused", "status", answer, error=(exchange.reply.error or "")[:300])
    return None if "prompt" in evidence.case.waive else prompt_problem(evidence)
