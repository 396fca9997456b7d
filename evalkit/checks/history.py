from evalkit.checks.check import Evidence, check
from evalkit.checks.prompt import prompt_problem


@check(78, "the server does not take its own calls back", "history")
def history(evidence: Evidence) -> str | None:
    """The reply's calls are sent back as history, with results, and the server refuses them or loses a part."""
    exchange = evidence.exchange
    if not exchange.has_reply:
        answer = exchange.transport or f"status {exchange.meant_status}"
        return f"sent back as history, the reply's calls got {answer}: {(exchange.reply.error or '')[:300]}"
    problem = None if "prompt" in evidence.case.waive else prompt_problem(evidence)
    return problem and f"with the reply's calls sent back as history, {problem}"
