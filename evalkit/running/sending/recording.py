"""Turns what a live model wrote into a script, so that the scripted backend can write it again."""

import contextlib
import itertools
from typing import Any

from evalkit.core import EvalkitError, InputError
from evalkit.formats import Call, Case, Turn
from evalkit.models.folder import load_tokenizer
from evalkit.models.profile import ModelProfile
from evalkit.protocol.endpoints import Exchange, parsed_or_text
from evalkit.running.sending.client import Client
from evalkit.running.sending.conversation import Conversation
from evalkit.servers.backends.url import RemoteServer

_HOW = {
    "tokens": "The script holds the model's own token ids, one part for each streamed delta.",
    "text": "The script holds the model's own text, one part for each streamed delta.",
    "parsed": "The server gave no token ids, so the script is the parsed reply spelled again. "
    "What its parsers dropped is missing, and the deltas are not the original ones.",
}


class Recorder:
    def __init__(self, server: RemoteServer, profile: ModelProfile, seed: int | None, timeout: float) -> None:
        self._server, self._profile, self._seed, self._timeout = server, profile, seed, timeout
        self._tokenizer = load_tokenizer(profile)

    def record(self, case: Case, model: str) -> Case:
        """The case, with its controls, scripted to do what the server's model has just done."""
        controls = [self.record(control, model).as_document() for control in case.control_cases]
        with contextlib.closing(Client(self._server, self._timeout)) as client:
            exchanges = Conversation(self._server, client, self._profile, case, self._seed, 0).hold(stream=True)
        kinds, lines = zip(*(self._line(case, exchange) for exchange in exchanges), strict=True)
        version = self._server.provenance()["versions"].get("vllm")
        origin = f"Recorded from {self._server.model_name}" + (f" on vLLM {version}." if version else ".")
        changes: dict[str, Any] = {"model": model, "script": [lines[0]], "controls": controls, "drafts": {}}
        changes["deltas"] = None if "parsed" in kinds else "parts"
        changes["needs_weights"] = ""  # the script is now a real model's
        changes["notes"] = " ".join([origin, *(_HOW[kind] for kind in dict.fromkeys(kinds)), case.notes]).strip()
        if case.steps:
            steps = zip(case.as_document()["steps"], lines[1:], strict=False)
            changes["steps"] = [step | {"script": [line]} for step, line in steps]
        if case.loop:
            users = itertools.chain((turn.user for turn in case.loop.turns), itertools.repeat(None))
            turns = [{"script": [line], "user": user} for line, user in zip(lines[1:], users, strict=False)]
            changes["loop"] = case.loop.model_dump() | {"turns": turns}
        if set(kinds) != {"tokens"} and not case.steps:
            changes["request"] = self._with_fitting_limit(case, exchanges, lines)
        return case.replace(**changes)

    def _line(self, case: Case, exchange: Exchange) -> tuple[str, list[Any]]:
        reply = exchange.reply
        if exchange.others:
            raise InputError(f"case {case.id}: a script holds one choice, and this request asks for several")
        groups = _token_groups(exchange)
        # A parser's crash breaks a stream off; the tokens up to there are what a user wants to keep.
        if exchange.status != 200 or ((exchange.transport or reply.error) and not groups):
            cause = reply.error or exchange.transport or f"status {exchange.status}"
            raise EvalkitError(f"case {case.id}: the server wrote nothing to record: {cause}")
        texts = self._decoded(groups) if groups else None
        if texts is None:
            return "parsed", [self._respelled(case, exchange)]
        tokens = list(itertools.chain(*groups))
        if max(tokens) < self._tokenizer.vocab_size and self._tokenizer.decode_str(tokens) == "".join(texts):
            return "tokens", [{"tokens": group} for group in groups]
        ended = reply.finish_reason and not exchange.was_cut
        if ended and not exchange.demands.stops:
            texts[-1] = self._with_known_end(texts[-1], self._server.detokenize(tokens[-1:]) or "")
        return "text", [text for text in texts if text] or [""]

    def _decoded(self, groups: list[list[int]]) -> list[str] | None:
        """Each group's text. It is decoded after the group before, on which its first space may depend."""
        texts: list[str] = []
        before: list[int] = []
        pending: list[int] = []
        for number, group in enumerate(groups, start=1):
            pending += group
            for end in range(len(pending), 0, -1):  # half a character waits for the next group, as in vLLM
                known, both = (
                    self._server.detokenize(before) if before else "",
                    self._server.detokenize(before + pending[:end]),
                )
                if known is None or both is None:
                    return None
                if not both.endswith("\ufffd") or number == len(groups):
                    texts.append(both[len(known) :])
                    before, pending = pending[:end], pending[end:]
                    break
        return texts

    def _with_known_end(self, text: str, end: str) -> str:
        """An end token that the profile does not know would be written out as text."""
        ends = self._profile.stand_in.stop_tokens if self._profile.stand_in and not self._profile.tokenizer else [""]
        return text if end in ends else text.removesuffix(end) + ends[0]

    def _respelled(self, case: Case, exchange: Exchange) -> str:
        reply = exchange.reply
        if case.api.is_raw:
            return reply.content or ""
        calls = []
        for call in reply.tool_calls:
            if not isinstance(arguments := parsed_or_text(call.arguments), dict):
                raise InputError(f"case {case.id}: a call's arguments are broken, and the server gives no token ids")
            calls.append(Call(name=call.name, arguments=arguments))
        turn = Turn(reasoning=reply.reasoning, content=reply.content, calls=calls)
        return self._profile.spell(turn, thinking=case.api.demands(case.request).thinking)

    def _with_fitting_limit(self, case: Case, exchanges: list[Exchange], lines: tuple[Any, ...]) -> dict[str, Any]:
        """Another tokenizer counts differently, and the limit must cut the replay only where it cut the original."""
        counts = [
            sum(len(self._tokenizer.tokenize_str(p) if isinstance(p, str) else p["tokens"]) for p in line)
            for line in lines
        ]
        cut = [count for count, exchange in zip(counts, exchanges, strict=True) if exchange.was_cut]
        limit = case.api.demands(case.request).max_tokens
        if not cut and (limit or 0) > max(counts):
            return case.request
        if not cut and limit is None and not case.api.is_raw:  # only there is the default limit short
            return case.request
        return case.api.with_limit(case.request, min(cut) if cut else max(counts) + 1)


def _token_groups(exchange: Exchange) -> list[list[int]]:
    """The token ids of each delta, or nothing unless the server gave them all."""
    if trace := exchange.trace:
        tokens = iter(trace.token_ids)
        groups = [list(itertools.islice(tokens, size)) for size in trace.deltas]
    else:
        groups = [exchange.api.read_alone(delta).token_ids for delta in exchange.deltas]
    whole = exchange.reply.completion_tokens in (None, sum(map(len, groups)))
    return [group for group in groups if group] if whole else []
