import itertools
import re

from evalkit.checks.check import Evidence, check
from evalkit.core import Finding
from evalkit.protocol.endpoints import as_list, quoted
from evalkit.protocol.validation.judge import UnjudgedError

_KINDS = {"written": "the banned word {got!q} was written"}


@check(61, "a banned word is written", _KINDS)
def bad_words(evidence: Evidence) -> Finding | None:
    """A run of tokens spells one of the request's `bad_words`."""
    reply, trace = evidence.reply, evidence.exchange.trace
    words = [word.lstrip() for word in as_list(evidence.asked_of_sampler("bad_words")) if isinstance(word, str)]
    for word in filter(None, words):
        if trace:  # vLLM bans tokens, so the same letters inside a longer token are allowed
            text, bounds = "".join(trace.written), {0, *itertools.accumulate(map(len, trace.written))}
            found = re.finditer(f"(?=( ?{re.escape(word)}))", text)
            if any({each.start(1), each.end(1)} <= bounds for each in found):
                return Finding("written", got=word)
        elif re.search(rf"(?<!\w){re.escape(word)}(?!\w)", f"{reply.reasoning or ''} {evidence.exchange.content}"):
            raise UnjudgedError(f"the reply holds {quoted(word)}, but the model may have spelled it with other tokens")
    return None
