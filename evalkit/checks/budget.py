from evalkit.checks.check import Evidence, check
from evalkit.core import Finding
from evalkit.formats.loops import next_messages
from evalkit.protocol.endpoints import spent_tokens

_KINDS = {"unfinished": "the loop was still unfinished after {got:,} tokens in {detail} turns"}


@check(35, "an agent's loop never finishes", _KINDS, "end", is_standing=False)
def budget(evidence: Evidence) -> Finding | None:
    """A loop was unfinished when its tokens or turns ran out."""
    exchanges = list(evidence.conversation)
    if next_messages(evidence.case, exchanges) is None:
        return None
    return Finding("unfinished", got=spent_tokens(exchanges) or 0, detail=len(exchanges))
