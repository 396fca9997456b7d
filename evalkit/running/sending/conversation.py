"""Turns a case into requests, and sends them: one, several steps, or a whole agent loop."""

import itertools
import json
import uuid
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from evalkit.core import EvalkitError, UnsupportedError
from evalkit.core.progress import meanwhile
from evalkit.formats import KEY_PLACEHOLDER, Case, Line, Step, Turn
from evalkit.formats.cost import FRESH
from evalkit.formats.loops import loop_is_spent, next_messages
from evalkit.models.profile import ModelProfile
from evalkit.protocol.endpoints import (
    CONSTRAINT_KEYS,
    Endpoint,
    Exchange,
    Said,
    Trace,
    as_list,
    as_mapping,
    spent_tokens,
)
from evalkit.running.sending.client import Client
from evalkit.running.sending.instructions import with_instructions, worker_instructions
from evalkit.running.sending.padding import pad
from evalkit.running.sending.reuse import reuse_of
from evalkit.servers.backends.protocol import Server
from evalkit.servers.worker.settings import REQUEST_KEY

_CREDENTIAL_HEADERS = {"authorization", "x-api-key", "api-key"}
SHORT_ANSWER: list[Line] = [Turn(reasoning="So.", content="Done.")]
_HISTORY_TOKENS = 16  # a real model need not answer in full to show that its history was accepted
# These shape the reply, and a reply that is cut on purpose could not meet them.
_NOT_FOR_HISTORY = (*CONSTRAINT_KEYS, "text", "output_config", "tool_choice", "min_tokens", "ignore_eos", "n")


class Conversation:
    def __init__(
        self, server: Server, client: Client, profile: ModelProfile, case: Case, seed: int | None, repeat: int
    ) -> None:
        self._server, self._client, self._profile = server, client, profile
        self._case, self._repeat, self._name = case, repeat, uuid.uuid4().hex
        self._seed = None if seed is None else seed + repeat

    def hold(self, stream: bool) -> list[Exchange]:
        case, request = self._case, dict(self._case.request)
        if case.cost:
            request = json.loads(json.dumps(request).replace(FRESH, uuid.uuid4().hex[:8]))
        if case.prompt_tokens:
            request = pad(request, case.prompt_key, case.prompt_tokens, self._count_prompt)
        script = case.script
        if case.cut_after and self._server.token_source.follows_scripts:
            request = self._cut(request, case.cut_after)
        exchanges = self._hold_steps(request, stream) if case.steps else [self._send(case, request, script, stream)]
        counted = exchanges[0].reply.prompt_tokens
        if case.prompt_tokens and counted not in (None, case.prompt_tokens):
            raise EvalkitError(f"padding gave {counted} prompt tokens, not {case.prompt_tokens}")
        for script in case.schema_test.respellings if case.schema_test else []:
            if exchanges[-1].was_blocked:
                exchanges.append(self._send(case, request, script, stream))
        while case.loop and not loop_is_spent(case, exchanges):
            further = next_messages(case, exchanges)
            if further is None:
                break
            request = extended(case.api, request, further)
            meanwhile(f"turn {len(exchanges) + 1} of a loop, {spent_tokens(exchanges) or 0:,} tokens so far")
            turn = case.loop.turns[len(exchanges) - 1 :][:1]
            script = turn[0].script if turn and turn[0].script else script
            exchanges.append(self._send(case, request, script, stream))
        for last, now in itertools.pairwise(exchanges):
            now.reuse = reuse_of(last, now, self._profile) if last.has_reply and now.has_reply else None
        return exchanges

    def _hold_steps(self, first: dict[str, Any], stream: bool) -> list[Exchange]:
        """Ends early at a step that has no whole reply to carry on from."""
        parts, steps = self._case.parts, self._case.steps
        with ThreadPoolExecutor(len(parts)) as threads:
            sent = [threads.submit(self._send, parts[0], first, parts[0].script, stream)]
            for step, part in zip(steps, parts[1:], strict=True):
                answered = [] if step.together else [each.result() for each in sent]
                request, earlier = dict(step.request), list[Said]()
                if step.continues:
                    if not answered[-1].has_reply or answered[-1].was_blocked:
                        break
                    request, earlier = _continued(answered[-1], step)
                sent.append(threads.submit(self._send, part, request, part.script, stream, earlier))
            return [each.result() for each in sent]

    def send_back(self, last: Exchange) -> Exchange:
        """The reply's calls as history, each with a result, as any agent would send them."""
        part, api = self._case.parts[-1], last.api
        request = for_its_prompt(api, extended(api, _as_asked(last), api.history(last.reply, {})))
        try:
            return self._send(part, request, SHORT_ANSWER, False, last.earlier)
        except UnsupportedError:  # raised before anything is sent, by a profile that cannot spell a turn
            return self._send(part, request, None, False, last.earlier)

    def _cut(self, request: dict[str, Any], text: str) -> dict[str, Any]:
        """Only a whole answer shows which line the grammar leaves, and in how many tokens."""
        trace = self._send(self._case, request, self._case.script, stream=False).trace
        if not trace or not trace.written:
            return request
        count = trace.tokens_through([text, json.dumps(text, ensure_ascii=False)[1:-1]])
        return self._case.api.with_limit(request, count or max(len(trace.written) - 2, 1))

    def _count_prompt(self, request: dict[str, Any]) -> int:
        limit_keys = self._case.api.limit_keys
        probe = {key: value for key, value in request.items() if key not in (*limit_keys, "min_tokens")}
        exchange = self._send(self._case, probe | {limit_keys[-1]: 1}, self._case.script, stream=False)
        if exchange.reply.prompt_tokens is None:
            cause = exchange.transport or exchange.reply.error or "it reports no usage"
            raise EvalkitError(f"cannot count the prompt's tokens: {cause}")
        return exchange.reply.prompt_tokens

    def _send(
        self, part: Case, request: dict[str, Any], script: list[Line] | None, stream: bool, earlier: Sequence[Said] = ()
    ) -> Exchange:
        server, source = self._server, self._server.token_source
        body = part.api.body(request | {"model": server.model_name}, stream)
        body |= {key: value for key, value in self._added_keys(part, body).items() if key not in body}
        if source.has_own_worker:
            exchange = self._send_traced(part, body, script)
        else:
            exchange = self._client.send(part.api, body, self._headers(part))
        for choice in exchange.choices:
            choice.earlier = list(earlier)
            choice.prompt = choice.trace.prompt if choice.trace else self._detokenized(choice.reply.prompt_token_ids)
        return exchange

    def _added_keys(self, part: Case, body: dict[str, Any]) -> dict[str, Any]:
        """A seed only on request: one request with a seed takes its whole batch off vLLM's usual sampler."""
        server, source = self._server, self._server.token_source
        if not source.follows_scripts:
            seed = {} if self._seed is None else part.api.seed_keys(self._seed, server.is_vllm)
            # Without a trace, token ids tell whether both modes sampled the same.
            return seed | (part.api.token_id_keys if server.is_vllm and not source.has_own_worker else {})
        if not source.has_vllms_sampler or "temperature" in body:
            return {}
        # A script leaves nothing to chance, and interpreting the sampler's noise would triple the time.
        if body.get("n") in (None, 1):
            return {"temperature": 0}
        return {} if part.margin is None else {"seed": self._seed or 0}  # vLLM refuses several greedy choices

    def _send_traced(self, part: Case, body: dict[str, Any], script: list[Line] | None) -> Exchange:
        asked = {}
        if script and self._server.token_source.follows_scripts:
            spelled_for = part.model_copy(update={"request": body})  # a step that continues inherits its demands
            asked = worker_instructions(spelled_for, self._profile, script, self._repeat, self._server)
        if part.deltas and (asked or part.deltas != "parts"):
            asked["deltas"] = part.deltas
        exchange = self._send_instructed(part, body, asked)
        while not part.schema_test and (lines := _lines_left(exchange, asked.get("script", []), self._profile)):
            asked = asked | {"script": lines}
            exchange = self._send_instructed(part, body, asked)
        return exchange

    def _send_instructed(self, part: Case, body: dict[str, Any], asked: dict[str, Any]) -> Exchange:
        name = uuid.uuid4().hex
        own = {"trace": name, "trial": self._name, "streamed": body["stream"]}
        own |= {"prompt_ids": True} if self._case.steps or self._case.loop else {}
        exchange = self._client.send(part.api, with_instructions(body, asked | own), self._headers(part))
        exchange.request = with_instructions(body, asked) if asked else body
        traces = Trace.for_each_choice(self._server.take_trace(name) or [])
        for choice, trace in zip(exchange.choices, traces, strict=False):
            choice.trace = trace
            if exchange.demands.stops and not body.get("min_tokens"):
                trace.cut_at(exchange.demands.stops)
            elif exchange.demands.stops and exchange.reply.completion_tokens and not exchange.others:
                trace.cut(exchange.reply.completion_tokens)
        return exchange

    def _headers(self, part: Case) -> dict[str, str | None]:
        """A case that brings credentials sends no others, or it could not tell which of them was accepted."""
        headers: dict[str, str | None] = {"Authorization": None} if brings_credentials(part) else {}
        for name, value in (part.headers or {}).items():
            headers[name.title()] = value and value.replace(KEY_PLACEHOLDER, self._server.api_key)
        return headers

    def _detokenized(self, tokens: list[int]) -> str | None:
        return self._server.detokenize(tokens) if tokens else None


def _lines_left(exchange: Exchange, lines: list[Any], profile: ModelProfile) -> list[Any]:
    """The lines still to try, if the worker followed one into a dead end before any of its answer showed.

    A grammar may allow the markers that open a line and then forbid the rest, too late to turn to another. Had
    content come first, the grammar may have started late, and another line must not hide that.
    """
    reply, trace = exchange.reply, exchange.trace
    if not (trace and trace.stuck) or trace.astray or exchange.transport:
        return []
    written, shown = "".join(trace.written[:-1]), reply.content or ""
    if not exchange.has_reply:  # vLLM may answer the end that the worker forced with an error
        shown = (
            written.partition(profile.reasoning_end)[2]
            if profile.reasoning_end and exchange.demands.thinking
            else written
        )
    if shown.strip() or reply.tool_calls:
        return []
    tight = (lambda text: "".join(text.split())) if trace.bent else str
    left = [line for line in lines if not (isinstance(line, str) and tight(line).startswith(tight(written)))]
    if len(left) == len(lines):
        return []
    # Only a grammar that is on from the first token keeps a model from reasoning.
    end = profile.reasoning_end or "\0"
    has_reasoned = not trace.grammar[0] and isinstance(lines[0], str) and end in lines[0]
    return [line for line in left if not has_reasoned or not isinstance(line, str) or end in line]


def for_its_prompt(api: Endpoint, request: dict[str, Any]) -> dict[str, Any]:
    """The request with a short limit, and no demand on the reply."""
    kept = {key: value for key, value in request.items() if key not in (*_NOT_FOR_HISTORY, *api.limit_keys)}
    return kept | {api.limit_keys[-1]: _HISTORY_TOKENS}


def brings_credentials(case: Case) -> bool:
    return any(value and name.lower() in _CREDENTIAL_HEADERS for name, value in (case.headers or {}).items())


def _as_asked(exchange: Exchange) -> dict[str, Any]:
    """Its request without what the worker was told."""
    request = dict(exchange.request)
    others = {key: value for key, value in as_mapping(request.pop("vllm_xargs", None)).items() if key != REQUEST_KEY}
    return request | ({"vllm_xargs": others} if others else {})


def _continued(last: Exchange, step: Step) -> tuple[dict[str, Any], list[Said]]:
    """The step's request, and the texts that the server must add to it from what it has kept."""
    api, request = last.api, _as_asked(last)
    user = [{"role": "user", "content": step.user}] if step.user else []
    if step.continues == "previous_response_id":
        # The API lets a server leave out the reasoning that it has kept.
        before = extended(api, {api.prompt_key: request[api.prompt_key]}, last.reply.items)
        own = {step.continues: last.reply.id, api.prompt_key: api.results(last.reply, step.tool_results or {}) + user}
        request, earlier = request | own, last.earlier + [each for each in api.said(before) if each.kind != "reasoning"]
    else:
        request, earlier = extended(api, request, api.history(last.reply, step.tool_results or {}) + user), last.earlier
    changes = dict(step.request)
    request = extended(api, request, as_list(changes.pop(api.prompt_key, None))) | changes
    return {key: value for key, value in request.items() if value is not None or key not in changes}, earlier


def extended(api: Endpoint, request: dict[str, Any], further: list[Any]) -> dict[str, Any]:
    turns = [*as_list(request[api.prompt_key]), *further]
    return request | {api.prompt_key: [{"role": "user", "content": t} if isinstance(t, str) else t for t in turns]}
