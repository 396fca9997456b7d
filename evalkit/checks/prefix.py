from evalkit.checks.check import Evidence, check
from evalkit.core import Finding
from evalkit.protocol.endpoints.exchange import Reuse
from evalkit.protocol.validation.judge import UnjudgedError

FEWEST_LOST = 256  # tokens; a cache works in blocks, so a smaller loss costs next to nothing
CAUSES = {
    "client": "the client changed it",
    "template": "the chat template writes it otherwise now",
    "vllm": "vLLM changed it, where the template would not",
    "tokens": "the model wrote other tokens than the tokenizer gives for that text",
    "": "the cause is not known",
}
_KINDS = {"lost": "the prompt keeps {got:.0%} of the last one, so {wanted:,} tokens are computed again: {detail}"}
_SYMPTOM = "a turn loses the prefix cache"


def where_and_why(reuse: Reuse) -> str:
    return f"they part at token {reuse.kept:,}, in {reuse.place}, and {CAUSES[reuse.cause]}"


def _finding(reuse: Reuse) -> Finding:
    return Finding("lost", "prompt", reuse.cause, reuse.lost, reuse.share, where_and_why(reuse))


@check(92, _SYMPTOM, _KINDS)
def prefix(evidence: Evidence) -> Finding | None:
    """A turn keeps less than half of the last prompt and loses 256 tokens or more, and vLLM is the cause."""
    reuse = evidence.exchange.reuse
    is_lost = reuse and reuse.cause == "vllm" and reuse.share < 0.5 and reuse.lost >= FEWEST_LOST
    return _finding(reuse) if reuse and is_lost else None


@check(93, _SYMPTOM, _KINDS, "end", is_standing=False)
def expect_cached(evidence: Evidence) -> Finding | None:
    """A turn keeps less of the last prompt than expected, whatever the cause."""
    if (wanted := evidence.case.expect.cached) is None:
        return None
    if (reuse := evidence.exchange.reuse) is None:
        raise UnjudgedError("it continues no request whose tokens the server shows")
    return _finding(reuse) if reuse.share < wanted else None
