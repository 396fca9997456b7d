"""Turns a case into requests, and sends them: one, or a whole agent loop."""

import functools
import json
import uuid
from typing import Any

from evalkit.backends.protocol import Server
from evalkit.core import EvalkitError, UnsupportedError
from evalkit.endpoints import Exchange, Trace, spent_tokens
from evalkit.formats import Case, Line, Turn
from evalkit.models.profile import ModelProfile, load_model
from evalkit.sending.client import Client
from evalkit.sending.padding import pad
from evalkit.worker.settings import REQUEST_KEY


def worker_instructions(case: Case, profile: ModelProfile, script: list[Line], repeat: int = 0) -> dict[str, Any]:
    """What the scripted worker is told, in `vllm_xargs`."""
    demands = case.api.demands(case.request)
    lines: list[Any] = []
    for line in script:
        if isinstance(line, Turn):
            layouts = (False, True) if demands.constraint else (False,)
            lines += dict.fromkeys(profile.spell(line, thinking=demands.thinking, constrained=c) for c in layouts)
            if not all(call.name in lines[-1] for call in line.calls):
                raise UnsupportedError(f"the model profile {profile.id} does not say how to spell these calls")
        elif isinstance(line, str):
            lines.append(line)
        else:
            lines.append([part if isinstance(part, str) else part.model_dump(exclude_none=True) for part in line])
    if case.model != profile.id and any(not isinstance(line, Turn) for line in script):
        _check_same_spelling(case, profile, json.dumps(lines, ensure_ascii=False))
    asked: dict[str, Any] = {"script": lines}
    if case.drafts.accuracy < 1 or case.drafts.place:
        drafts: dict[str, Any] = case.drafts.model_dump(exclude_none=True) | {"seed": f"{case.drafts.seed}/{repeat}"}
        if case.drafts.place and case.drafts.place.token == "reasoning_end":
            if not profile.reasoning_end:
                raise UnsupportedError(f"the model profile {profile.id} has no end of reasoning to place")
            drafts["place"]["text"] = profile.reasoning_end
        asked["drafts"] = drafts
    return asked


@functools.lru_cache(maxsize=32)
def _written_for(model: str) -> ModelProfile:
    return load_model(model)


def _check_same_spelling(case: Case, profile: ModelProfile, text: str) -> None:
    """Another family's markers would fail every check, through no fault of the server's."""
    own = _written_for(case.model)
    shared = [profile.reasoning_end] if own.reasoning_end == profile.reasoning_end else []
    foreign = any(marker in text for marker in own.markers if marker not in shared)
    unclosed = not case.api.is_raw and not shared
    if own.family != profile.family and (foreign or unclosed):
        raise UnsupportedError(f"the script is spelled for {own.family}, not for {profile.family}")


def with_instructions(request: dict[str, Any], instructions: dict[str, Any]) -> dict[str, Any]:
    text = json.dumps(instructions, ensure_ascii=False)
    return request | {"vllm_xargs": (request.get("vllm_xargs") or {}) | {REQUEST_KEY: text}}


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
        asked = worker_instructions(case, self._profile, script or [], self._repeat) if is_scripted else {}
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
