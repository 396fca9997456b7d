"""Runs cases on one server: controls first, both modes, and a restart when a request kills it."""

import itertools
import threading
from collections.abc import Callable, Container, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from evalkit.core import Cell, EvalkitError, RunSettings
from evalkit.formats import Case
from evalkit.models.profile import load_model
from evalkit.models.sources.documents import PARSER_OPTIONS
from evalkit.protocol.endpoints import spent_tokens
from evalkit.protocol.validation.judge import Judge
from evalkit.running.known_faults import excuses_for
from evalkit.running.scenarios import run_scenario
from evalkit.running.sending.acceptance import Acceptance, read_counters
from evalkit.running.sending.blowup import blowup_kind
from evalkit.running.sending.client import Client
from evalkit.running.sending.conversation import Conversation
from evalkit.running.trial import Pair, Trial
from evalkit.running.verdict import Judging
from evalkit.servers.backends.protocol import Server
from evalkit.servers.serving.local import LocalServer
from evalkit.servers.serving.logs import exception_of
from evalkit.sources.turns.improvising import improvised_script

_BATCH_FOR_EACH_THREAD, _SMALLEST_BATCH = 2, 24  # pairs between two looks at the server's health
_DOWN_UNDER_LOAD = "the server went down with several requests in flight; run with --concurrency 1 to find the cause"
NEED_VLLMS_SAMPLER = ("logprobs", "prompt_logprobs", "thinking_token_budget")  # fields of a request
Job = tuple[Case, int]  # a case, and which repeat of it


class Runner:
    def __init__(self, server: Server, cell: Cell, settings: RunSettings) -> None:
        self._server, self._cell, self._settings = server, cell, settings
        self._profile = load_model(cell.model)
        self._judge = Judge()
        if settings.concurrency > 1:  # or every thread would wait for its imports, with the server idle
            self._judge.start()
        self._client = Client(server, settings.timeout)
        self._source = server.token_source
        is_ours_to_know = server.is_ours and self._source.follows_scripts and "chat-template" not in cell.options
        template = self._profile.jinja() if is_ours_to_know and not self._profile.is_rendered_by_vllm else None
        self._judging = Judging(server, self._profile, self._judge, template or "")
        self._version = server.provenance().get("versions", {}).get("vllm")
        options = server.launch.options if isinstance(server, LocalServer) else self._profile.options
        self._parsers = tuple(str(options[name]) for name in PARSER_OPTIONS if name in options)
        self._down = False
        self._restart_error: EvalkitError | None = None
        counted = read_counters(server)
        self._speculates = counted is not None
        self._counted = counted or Acceptance()
        self.acceptance = Acceptance()  # over all that this runner has sent

    def close(self) -> None:
        self._judge.close()
        self._client.close()

    def run(self, cases: list[Case], done: Container[tuple[str, int]] = ()) -> Iterator[Pair]:
        """Yields each pair that is not `done`, by case id and repeat. A control that is needed runs regardless.

        `cases` holds every control too, ahead of the cases that need it.
        """
        repeats, control_ids = range(self._settings.repeat), set[str]()
        for case in reversed(cases):
            if case.id in control_ids or any((case.id, repeat) not in done for repeat in repeats):
                control_ids.update(control.id for control in case.control_cases)
        controls: dict[tuple[str, int], Pair] = {}
        jobs = [(c, r) for c in cases for r in repeats if c.id in control_ids or (c.id, r) not in done]
        for pair in self._pairs(jobs):  # in the order of the jobs, so each control is known in time
            key = (pair.whole.case.id, pair.whole.repeat)
            _apply_controls(pair, [controls[each.id, key[1]] for each in pair.whole.case.control_cases])
            if key[0] in control_ids:
                controls[key] = pair
            if key not in done:
                yield pair

    def measure(self, case: Case) -> Pair:
        """Runs a case alone and with no `history` check, so that the branches taken are those of its own requests."""
        server = self._server
        assert isinstance(server, LocalServer)

        def attempt(trial: Trial) -> None:
            self.revive()
            server.take_branches()
            self._attempt(trial, sends_back=False)
            trial.branches = server.take_branches()
            if _timed_out(trial):
                self._down = True
            elif _went_unanswered(trial) and not server.is_alive():
                self._down = True
                self._explain_death(trial, fresh=False)

        pair = self._pair(case, 0, attempt)
        self.revive()  # the next case may be spelled by this server's renderer
        return pair

    def _pairs(self, jobs: list[Job]) -> Iterator[Pair]:
        if self._settings.concurrency == 1:
            yield from (self._pair(*job, self._attempt_watched) for job in jobs)
            return
        waiting = iter(jobs)
        while suspects := (yield from self._pairs_until_trouble(waiting)):
            # One request can kill or hang the server for all beside it. To learn which, those that got no answer
            # become new trials, run alone on a restarted server. A deployment is never given a request again.
            self._down = True
            hit = [pair is None or any(map(_went_unanswered, pair)) for _, pair in suspects]
            for (job, pair), was_hit in zip(suspects, hit, strict=True):
                if pair and not self._server.is_ours:
                    yield pair if any(hit) and not was_hit else pair.set_aside("error", _DOWN_UNDER_LOAD)
                else:
                    yield pair if pair and any(hit) and not was_hit else self._pair(*job, self._attempt_watched)

    def _pairs_until_trouble(self, waiting: Iterator[Job]) -> Generator[Pair, None, list[tuple[Job, Pair | None]]]:
        """Sends one batch while the last is stored. If the server dies or hangs, returns the jobs not yet yielded."""
        size = max(self._settings.concurrency * _BATCH_FOR_EACH_THREAD, _SMALLEST_BATCH)
        if (first := next(waiting, None)) is None:  # nothing to restart the server for
            return []
        waiting = itertools.chain([first], waiting)
        pool, hung = ThreadPoolExecutor(self._settings.concurrency), threading.Event()
        self.revive()

        def unwatched(job: Job) -> Pair | None:
            pair = None if hung.is_set() else self._pair(*job, self._attempt)
            if pair and self._server.is_ours and any(map(_timed_out, pair)):
                hung.set()  # or every job behind it would wait out its own time limit
            return pair

        def next_batch() -> list[tuple[Job, Future[Pair | None]]]:
            return [(job, pool.submit(unwatched, job)) for job in itertools.islice(waiting, size)]

        try:
            batch = next_batch()
            while batch:
                following = next_batch()
                pairs = [future.result() for _, future in batch]
                if hung.is_set() or not self._server.is_alive():
                    return [(job, future.result()) for job, future in batch + following]
                self._read_acceptance()
                yield from filter(None, pairs)
                batch = following
            return []
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _pair(self, case: Case, repeat: int, attempt: Callable[[Trial], None]) -> Pair:
        pair = Pair.new(case, repeat)
        if reason := self._cannot_run(case):
            return pair.set_aside("unsupported", reason)
        for trial in pair:
            trial.excuses = excuses_for(case, self._version, self._parsers)
            try:
                attempt(trial)
            except EvalkitError as error:
                trial.set_aside(error.verdict, str(error))
        self._judging.pair(pair)
        return pair

    def _cannot_run(self, case: Case) -> str | None:
        if case.kills_engine and not self._server.is_ours and not self._settings.allow_crashes:
            return "this case can kill the engine; --allow-crashes sends it all the same"
        scripted = self._source.follows_scripts
        if scripted and case.needs_weights:
            return f"this case needs real weights: {case.needs_weights}"
        if case.needs_sampler and not self._source.has_vllms_sampler:
            return f"this case needs --backend runner: {case.needs_sampler}"
        if not scripted and case.schema_test and case.schema_test.valid is not None:
            return "only the scripted backend can try a given value against a grammar"
        for part in case.parts:
            if self._source.has_own_worker and part.api.has_media(part.request) and part.expect.status == 200:
                return "the request holds an image or other media, and evalkit's worker reads only text"
            if self._source.has_own_worker and part.request.get("use_beam_search"):
                return "beam search makes requests of its own, which evalkit's worker cannot tell apart"
            if not self._source.has_vllms_sampler and (asked := _needs_vllms_sampler(part)):
                return f"`{asked}` needs vLLM's own sampler, and so the runner, native or url backend"
        drafts = case.drafts.place.slot if case.drafts.place else min(case.spec, 1)
        if scripted and self._server.is_ours and drafts > self._cell.spec:
            return f"this case needs --spec {max(drafts, case.spec)}"
        return None

    def _attempt(self, trial: Trial, sends_back: bool = True) -> None:
        if self._restart_error:
            raise self._restart_error
        case, settings = trial.case, self._settings
        if case.scenario:
            run_scenario(trial, self._server, settings.seed, settings.timeout)
            return
        if case.improvise and not case.script and self._source.follows_scripts:
            case = case.model_copy(update={"script": improvised_script(case, self._judge)})
        conversation = Conversation(self._server, self._client, self._profile, case, settings.seed, trial.repeat)
        trial.exchanges = conversation.hold(trial.stream)
        self._judging.trial(trial)
        if sends_back:
            self._judging.history(trial, conversation.send_back)
        if "budget" in trial.failures or (trial.exchanges[-1].has_reply and trial.exchanges[-1].was_cut):
            trial.blowup = blowup_kind(trial.exchanges, self._profile)
        for exchange in trial.exchanges:
            if acceptance := Acceptance.of_reply(exchange.reply.speculation):
                trial.acceptance = acceptance.plus(trial.acceptance or Acceptance())

    def _attempt_watched(self, trial: Trial, fresh: bool = False) -> None:
        server = self._server
        if self._down and not server.is_ours and not server.is_alive():  # a dead engine's server still answers 500
            raise EvalkitError("the server is down since an earlier request")
        fresh |= self._down
        self.revive()
        try:
            self._attempt(trial)
        except EvalkitError:
            self._down = not server.is_alive()
            raise
        if server.is_ours and _timed_out(trial):  # whatever hung is still running in there
            self._down = True
        elif server.is_alive():
            gained = self._read_acceptance()
            if server.is_ours:  # a deployment's counters include other people's requests
                trial.acceptance = trial.acceptance or gained
        else:
            self._down = True
            self._explain_death(trial, fresh)

    def _explain_death(self, trial: Trial, fresh: bool) -> None:
        server, last = self._server, trial.sent_back or trial.exchanges[-1]
        if not isinstance(server, LocalServer):
            if last.reply.error and not last.transport:
                trial.fail("alive", "the server answered with an error, and was down afterwards")
            elif trial.verdict != "error":
                trial.set_aside("error", "the server was down after the reply")
            return
        trial.traceback = server.death_traceback()
        if fault := server.worker_fault():
            trial.traceback = fault
            trial.set_aside("error", f"evalkit's worker failed: {exception_of(fault)}")
        elif last.was_blocked:
            pass  # the end of sequence that we forced is not a token that a model could have written
        elif any(exchange.was_blocked for exchange in trial.exchanges):
            trial.set_aside("inconclusive", "the engine died of a blocked spelling, before the others could be tried")
        elif fresh or (trial.traceback and last.transport != "unreachable"):
            trial.set_aside("pass", "")
            trial.fail("alive", f"the request killed the engine: {exception_of(trial.traceback) or 'no traceback'}")
        else:  # something else may have killed it, such as a lack of memory: see if it happens again
            trial.set_aside("pass", "")
            trial.traceback = ""
            self._attempt_watched(trial)

    def revive(self) -> None:
        """Restarts the server if the last request took it down."""
        if self._down and isinstance(self._server, LocalServer) and not self._restart_error:
            try:
                self._server.restart()
            except EvalkitError as error:
                self._restart_error = EvalkitError(f"the server could not be restarted: {error}")
                return
            self._client.close()
            self._client = Client(self._server, self._settings.timeout)
            self._counted = Acceptance()
        self._down = False

    def _read_acceptance(self) -> Acceptance | None:
        """What the counters gained since they were last read."""
        now = read_counters(self._server) if self._speculates else None
        if now is None:
            return None
        gained, self._counted = now.plus(self._counted, sign=-1), now
        self.acceptance = self.acceptance.plus(gained)
        return gained


def _needs_vllms_sampler(case: Case) -> str | None:
    request = case.request | {"margin": case.margin}
    keys = (*NEED_VLLMS_SAMPLER, "margin")
    return next((key for key in keys if request.get(key) is not None and request[key] is not False), None)


def _timed_out(trial: Trial) -> bool:
    return any(exchange.transport == "timeout" for exchange in trial.all_exchanges)


def _went_unanswered(trial: Trial) -> bool:
    return trial.verdict == "error" or any(
        e.transport or (e.reply.error and e.status != 400) for e in trial.all_exchanges
    )


def _apply_controls(pair: Pair, controls: list[Pair]) -> None:
    for trial in pair:
        if controls and not trial.case.schema_test:  # there the control is another value, not a twin
            twin = controls[0].streamed if trial.stream else controls[0].whole
            trial.control_tokens = spent_tokens(twin.exchanges)
        broken = [each for control in controls for each in control if each.verdict != "pass"]
        if broken and trial.verdict in ("pass", "fail"):
            worst = max(broken, key=lambda each: each.verdict == "error")
            reason = f"the control {worst.case.id} did not pass: {worst.reason}"
            trial.set_aside("error" if worst.verdict == "error" else "inconclusive", reason)
