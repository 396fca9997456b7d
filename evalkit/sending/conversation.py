"""Turns a case into requests, and sends them: one, or a whole agent loop."""

import uuid
from typing import Any

from evalkit.backends.protocol import Server
from evalkit.core import EvalkitError
from evalkit.endpoints import Exchange, Trace, spent_tokens
from evalkit.formats import Case, Line
from evalkit.models.profile import ModelProfile
from evalkit.sending.client import Client
from evalkit.sending.instructions import with_instructions, worker_instructions
from evalkit.sending.padding import pad


class Conversation:
    def __init__(
        self, server: Server, client: Client, profile: ModelProfile, case: Case, seed: int, repeat: int
    ) -> None:
        self._server, self._client, self._profile = server, client, profile
        self._case, self._seed, self._repeat = case, seed, repeat

    def hold(self, stream: bool) -> list[Exchange]:
        case = self._case
        request: dict[str, Any] = case.request | {"model": self._server.model_name}
        if case.prompt_tokens:
            request = pad(request, case.prompt_key, case.prompt_tokens, self._count_prompt)
        script = case.script
        exchanges = [self._send(request, script, stream)]
        counted = exchanges[0].reply.prompt_tokens
        if case.prompt_tokens and counted not in (None, case.prompt_tokens):
            raise EvalkitError(f"padding gave {counted} prompt tokens, not {case.prompt_tokens}")
        for script in case.schema_test.respellings if case.schema_test else []:
            if exchanges[-1].was_blocked:
                exchanges.append(self._send(request, script, stream))
        while case.loop and not loop_is_spent(case, exchanges):
            further = next_messages(case, exchanges)
            if further is None:
                break
            request = request | {case.prompt_key: request[case.prompt_key] + further}
            turn = case.loop.turns[len(exchanges) - 1 :][:1]
            script = turn[0].script if turn and turn[0].script else script
            exchanges.append(self._send(request, script, stream))
        return exchanges

    def _count_prompt(self, request: dict[str, Any]) -> int:
        limit_keys = self._case.api.limit_keys
        probe = {key: value for key, value in request.items() if key not in (*limit_keys, "min_tokens")}
        probe[limit_keys[-1]] = 1
        exchange = self._send(probe, self._case.script, stream=False)
        if exchange.reply.prompt_tokens is None:
            cause = exchange.transport or exchange.reply.error or "it reports no usage"
            raise EvalkitError(f"cannot count the prompt's tokens: {cause}")
        return exchange.reply.prompt_tokens

    def _send(self, request: dict[str, Any], script: list[Line] | None, stream: bool) -> Exchange:
        case, server, source = self._case, self._server, self._server.token_source
        body = case.api.body(request, stream)
        if not source.follows_scripts:  # without a trace, token ids tell whether both modes sampled the same
            added = case.api.sampling_keys(self._seed + self._repeat, server.is_vllm, not source.has_own_worker)
            body |= {key: value for key, value in added.items() if key not in body}
        if not source.has_own_worker:
            return self._client.send(case.api, body)
        is_scripted = script and source.follows_scripts
        as_sent = case.model_copy(update={"request": request})  # a later turn of a loop is spelled for its own prompt
        asked = worker_instructions(as_sent, self._profile, script or [], self._repeat, server) if is_scripted else {}
        if case.deltas and (asked or case.deltas != "parts"):
            asked["deltas"] = case.deltas
        name = uuid.uuid4().hex
        exchange = self._client.send(case.api, with_instructions(body, asked | {"trace": name}))
        exchange.request = with_instructions(body, asked) if asked else body
        if records := server.take_trace(name):
            exchange.trace = Trace.from_records(records)
            if exchange.reply.completion_tokens and exchange.demands.has_stop_text:
                exchange.trace.cut(exchange.reply.completion_tokens)
        return exchange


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
    user = next((turn.user for turn in case.loop.turns[len(exchanges) - 1 :]), None)
    if last.reply.tool_calls or user:
        return last.api.history(last.reply, case.loop.tool_results, user, len(exchanges))
    return None
