from evalkit.checks.check import Evidence, check
from evalkit.formats.loops import next_messages
from evalkit.protocol.endpoints import spent_tokens


@check(35, "an agent's loop never finishes", "end", is_standing=False)
def budget(evidence: Evidence) -> str | None:
    """A loop was unfinished when its tokens or turns ran out."""
    exchanges = list(evidence.conversation)
    if next_messages(evidence.case, exchanges) is None:
        return None
    return f"the loop was still unfinished after {spent_tokens(exchanges) or 0:,} tokens in {len(exchanges)} turns"
