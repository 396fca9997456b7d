"""Holds the reply to what the model wrote. Parsers drop markup and convert values, so only words are compared."""

import contextlib
import re
from collections import Counter

from evalkit.checks.check import Evidence, Kind, NotApplicableError, check
from evalkit.checks.prompt import unescaped
from evalkit.core import EvalkitError, Finding
from evalkit.formats import Call, Turn
from evalkit.models.profile import ModelProfile

_TAG = re.compile(r"<[^<>\n]{0,120}(?:>|$)|\[/?[A-Z_]+(?:\]|$)")
_WORD = re.compile(r"[^\W_]+")
# A parser may convert these, and vLLM's own format for a forced call has the others.
_NO_TEXT = {"true", "false", "null", "none", "nan", "name", "parameters", "arguments", "function", "functions"}
_KINDS = {"lost": Kind("the model wrote {wanted!q}, and the reply lacks {got!q}", "text that the model wrote is lost")}
_WORDS_SHOWN = 8
_format_words: dict[str, set[str]] = {}  # by profile


@check(87, "text that the model wrote is lost", _KINDS)
def lost(evidence: Evidence) -> Finding | None:
    """A word that the model wrote is nowhere in the reply, but for markers and what the request asked to leave out."""
    exchange, reply, profile = evidence.exchange, evidence.reply, evidence.profile
    if not exchange.trace:
        raise NotApplicableError("the server does not show what the model wrote")
    written = b"".join(exchange.trace.written_bytes()).decode(errors="ignore")
    text, is_cut = _due(written, evidence), exchange.was_cut or bool(exchange.met_stop)
    for marker in sorted([*profile.markers, *profile.stop_tokens()], key=len, reverse=True):
        text = text.replace(marker, " ")
    text = _TAG.sub(" ", text)
    words = _WORD.findall(unescaped(text).lower())[: -1 if is_cut else None]  # the last may be half a word
    if reply.tool_calls:  # numbers are spelled anew, and ids made anew
        words = [word for word in words if word.isalpha()]
    calls = [f"{call.namespace} {call.name} {call.arguments}" for call in reply.tool_calls]
    kept = unescaped(" ".join([reply.reasoning or "", exchange.content, *calls])).lower()
    of_format = set[str]() if exchange.api.is_raw else words_of_format(profile)
    # Some families write a call's name twice.
    of_format = of_format | {word for call in reply.tool_calls for word in _WORD.findall(call.name.lower())}
    lacking = Counter(word for word in words if word not in of_format) - Counter(_WORD.findall(kept))
    # Markup may have joined or parted words, so those that are left are looked for anywhere.
    joined, counts = "".join(_WORD.findall(kept)), Counter(words)
    missing = [word for word in lacking if joined.count(word) < counts[word]][:_WORDS_SHOWN]
    if not missing and not is_cut and not (reply.tool_calls or exchange.content.strip()):  # an answer of signs alone
        missing = [each for each in text.split()[-1:] if not _WORD.search(each) and unescaped(each) not in kept]
    return Finding("lost", "content", wanted=written, got=" ".join(missing)) if missing else None


def _due(written: str, evidence: Evidence) -> str:
    """The part that must come back, and that the case's `expect` does not speak for."""
    exchange, demands, expect, profile = evidence.exchange, evidence.demands, evidence.case.expect, evidence.profile
    for stop in demands.stops if exchange.met_stop else []:
        written = written.partition(stop)[0]
    end = "" if exchange.api.is_raw else profile.reasoning_end
    thought, ended, answer = written.partition(end) if end else ("", "", written)
    if exchange.request.get("include_reasoning") is False:
        thought, answer = "", answer if ended else ""
    elif end and not ended:  # it may be either
        thought, answer = "", written
    if expect.states("content") and (expect.states("tool_calls") or not demands.tools):
        answer = ""
    # A call that was cut may be left out, and so may those after the one that the request allows.
    if demands.tools and (exchange.was_cut or exchange.met_stop or (demands.single_call and exchange.reply.tool_calls)):
        starts = [answer.find(each) for each in (*profile.markers, "{", "[", "(") if each in answer]
        answer = answer[: min(starts, default=len(answer))]
    return f"{'' if expect.states('reasoning') else thought} {answer}"


def words_of_format(profile: ModelProfile) -> set[str]:
    """Those that the family writes around any turn, such as a channel's name."""
    if (key := profile.model_dump_json()) not in _format_words:
        values = ["_", "<_>\n&", 0, 0.0, True, None, ["_"], {"_": 0}]  # some families name each value's type
        texts, call = [], Call(name="_", arguments={"_" * n: value for n, value in enumerate(values, start=1)})
        plain = Call(name="_", arguments={"_": "_"})
        for turn in (
            Turn(content="_"),
            Turn(calls=[plain]),
            Turn(calls=[call]),
            Turn(content="_", calls=[plain, plain]),
        ):
            for reasoning in (None, "_"):
                with contextlib.suppress(EvalkitError):
                    texts.append(profile.spell(turn.model_copy(update={"reasoning": reasoning})))
        _format_words[key] = _NO_TEXT | {w for w in _WORD.findall(unescaped(" ".join(texts)).lower()) if w.isalpha()}
    return _format_words[key]
