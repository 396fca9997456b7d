"""Runs cases on one server: controls first, both modes, and a restart when a request kills it."""

import contextlib
import itertools
import threading
from collections.abc import Callable, Container, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from evalkit.core import BrokenCommitError, Cell, EvalkitError, Finding, RunSettings, listed
from evalkit.core.progress import doing
from evalkit.core.redaction import redact
from evalkit.formats import Case, with_controls
from evalkit.models.profile import load_model
from evalkit.models.sources.documents import PARSER_OPTIONS
from evalkit.protocol.endpoints import spent_tokens
from evalkit.protocol.validation.judge import Judge
from evalkit.running.cost import Meter, can_measure, cost_of
from evalkit.running.known_faults import excuses_for
from evalkit.running.logged import judge_log
from evalkit.running.scenarios import run_scenario
from evalkit.running.sending.acceptance import Acceptance, read_counters
from evalkit.running.sending.blowup import blowup_kind
from evalkit.running.sending.client import Client
from evalkit.running.sending.conversation import Conversation
from evalkit.running.trial import Pair, Trial
from evalkit.running.turnstile import Turnstile
from evalkit.running.verdict import Judging
from evalkit.servers.backends import backend_of
from evalkit.servers.backends.protocol import Server
from evalkit.servers.builds.names import parse_build
from evalkit.servers.coverage.branch_map import BranchMap
from evalkit.servers.serving.logs import LoggedError, exception_of, logged_errors
from evalkit.sources.turns.improvising import improvised_script

_BATCH_FOR_EACH_THREAD, _SMALLEST_BATCH = 2, 24  # pairs between two looks at the server's health
_DOWN_UNDER_LOAD = "the server went down with several requests in flight; run with --concurrency 1 to find the cause"
NEED_VLLMS_SAMPLER = ("logprobs", "prompt_logprobs", "thinking_token_budget")  # fields of a request
_BESIDE_THE_REPLY = {"cost", "log", "prefix"}
Job = tuple[Case, int]  # a case, and which repeat of it


class Runner:
    @classmethod
    @contextlib.contextmanager
    def start(
        cls, cell: Cell, settings: RunSettings, log: Path | None = None, measuring: BranchMap | None = None
    ) -> Iterator["Runner"]:
        """Starts or reaches the cell's server. With `measuring`, each trial records the branches that it took."""
        with contextlib.ExitStack() as stack:
            try:
                server = measuring.server(cell) if measuring else backend_of(cell).server(cell, log)
                doing(redact(f"{'Starting' if server.is_ours else 'Reaching'} {cell.label}"))
                stack.enter_context(server)
            except EvalkitError as error:
                if type(error) is EvalkitError and _is_a_commit(cell):
                    raise BrokenCommitError(str(error)) from None
                raise
            yield stack.enter_context(contextlib.closing(cls(server, cell, settings, bool(measuring))))

    def __init__(self, server: Server, cell: Cell, settings: RunSettings, measures: bool = False) -> None:
        self.server, self.cell, self._settings, self._measures = server, cell, settings, measures
        self._profile = load_model(cell.model)
        self._judge = Judge()
        self._client = Client(server, settings.timeout)
        self._source = server.token_source
        is_ours_to_know = server.is_ours and self._source.follows_scripts and "chat-template" not in cell.options
        template = self._profile.jinja() if is_ours_to_know and not self._profile.is_rendered_by_vllm else None
        self._judging = Judging(server, self._profile, self._judge, template or "")
        self._version = server.provenance().get("versions", {}).get("vllm")
        self._parsers = tuple(str(server.options[name]) for name in PARSER_OPTIONS if name in server.options)
        self._down, self._turnstile = False, Turnstile()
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

    def judge(self, case: Case) -> dict[str, Pair]:
        """Runs one case and its controls, and gives each pair by its case's id."""
        pairs = {pair.whole.case.id: pair for pair in self.run(with_controls([case]))}
        self.revive()  # the next case may be spelled by this server's renderer
        return pairs

    def _pairs(self, jobs: list[Job]) -> Iterator[Pair]:
        if self._settings.concurrency == 1:
            yield from (self._pair(*job, self._attempt_watched) for job in jobs)
            return
        if len(jobs) > self._settings.concurrency:  # or every thread would wait for its imports, with the server idle
            self._judge.start()
        waiting = iter(jobs)
        while suspects := (yield from self._pairs_until_trouble(waiting)):
            # One request can kill or hang the server for all beside it. To learn which, those that got no answer
            # become new trials, run alone on a restarted server. A deployment is never given a request again.
            self._down = True
            hit = [pair is None or any(map(_went_unanswered, pair)) for _, pair in suspects]
            for (job, pair), was_hit in zip(suspects, hit, strict=True):
                if pair and not self.server.is_ours:
                    yield pair if any(hit) and not was_hit else pair.set_aside("failed", _DOWN_UNDER_LOAD)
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
            if pair and self.server.is_ours and any(map(_timed_out, pair)):
                hung.set()  # or every job behind it would wait out its own time limit
            return pair

        def next_batch() -> list[tuple[Job, Future[Pair | None]]]:
            return [(job, pool.submit(unwatched, job)) for job in itertools.islice(waiting, size)]

        try:
            batch = next_batch()
            while batch:
                following = next_batch()
                pairs = [future.result() for _, future in batch]
                if hung.is_set() or not self.server.is_alive():
                    return [(job, future.result()) for job, future in batch + following]
                self._read_acceptance()
                yield from filter(None, pairs)
                batch = following
            return []
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _pair(self, case: Case, repeat: int, attempt: Callable[[Trial], None]) -> Pair:
        pair = Pair.new(case, repeat, self._source.follows_scripts)
        if reason := self._cannot_run(case):
            return pair.set_aside("unavailable", reason)
        for trial in pair:
            trial.excuses = excuses_for(case, self._version, self._parsers)
            try:
                attempt(trial)
            except EvalkitError as error:
                trial.set_aside(error.obstacle, str(error))
        self._judging.pair(pair)
        if flags := self._lacking_options(case):  # a deployment may have them, and then nothing else is amiss
            for trial in (trial for trial in pair if trial.findings):
                hint = "if this server has that, say so with --option"
                trial.set_aside("unavailable", f"this case needs {flags}; {hint}. Without: {trial.reason}")
        return pair

    def _cannot_run(self, case: Case) -> str | None:
        if case.kills_engine and not self.server.is_ours and not self._settings.allow_crashes:
            return "this case can kill the engine; --allow-crashes sends it all the same"
        if self.server.is_ours and (flags := self._lacking_options(case)):
            return (
                f"this case needs {flags}, which the {self.cell.backend} backend lacks; try --backend runner or native"
            )
        scripted = self._source.follows_scripts
        if scripted and case.needs_weights:
            return f"this case needs real weights: {case.needs_weights}"
        if case.cost and case.cost.against and not can_measure(self.server):
            return "only the scripted backend can tell vLLM's CPU time from the model's"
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
        if scripted and self.server.is_ours and drafts > self.cell.spec:
            return f"this case needs --spec {max(drafts, case.spec)}"
        return None

    def _lacking_options(self, case: Case) -> str:
        return listed([f"--{name}" for name in case.options if name not in self.server.options])

    def _attempt(self, trial: Trial) -> None:
        if self._restart_error:
            raise self._restart_error
        case, settings = trial.case, self._settings
        if case.scenario:
            run_scenario(trial, self.server, settings.seed, settings.timeout)
            return
        if case.improvise and not case.script and self._source.follows_scripts:
            case = case.model_copy(update={"script": improvised_script(case, self._judge)})
        server, cost = self.server, cost_of(case) if can_measure(self.server) and not self._measures else None
        if not can_measure(server) and self._source.follows_scripts and cost_of(case):
            trial.not_judged["check cost: it takes the scripted backend, on a server that evalkit starts"] = None
        is_alone = bool(cost) or settings.concurrency == 1

        def conversation(own: Case) -> Conversation:
            return Conversation(server, self._client, self._profile, own, settings.seed, trial.repeat)

        def logged_again() -> list[LoggedError]:
            with self._turnstile.alone():
                server.is_alive()  # by its answer, the requests before have ended in the engine too
                start = server.log_size()
                (again := conversation(case)).hold(trial.stream)
                if trial.sent_back:
                    again.send_back(trial.exchanges[-1])
                return logged_errors(server.log_text(start), ran_alone=True)

        with self._turnstile.alone() if cost else self._turnstile.shared():
            start, held = server.log_size(), conversation(case)
            used = server.cpu_seconds() if cost else 0
            trial.exchanges = held.hold(trial.stream)
            used = server.cpu_seconds() - used if cost else 0
            self._judging.trial(trial)
            if not self._measures:  # or the branches taken would not be those of its own requests
                self._judging.history(trial, held.send_back)
            errors = logged_errors(server.log_text(start), is_alone)
            if cost and not trial.obstacle and (case.cost or not trial.findings):
                Meter(server, lambda own: conversation(own).hold(trial.stream)).judge(trial, case, cost, used)
        if errors:
            judge_log(trial, errors, is_alone, logged_again)
        if "budget" in trial.failed_checks or (trial.exchanges[-1].has_reply and trial.exchanges[-1].was_cut):
            trial.blowup = blowup_kind(trial.exchanges, self._profile)
        for exchange in trial.exchanges:
            if acceptance := Acceptance.of_reply(exchange.reply.speculation):
                trial.acceptance = acceptance.plus(trial.acceptance or Acceptance())

    def _attempt_watched(self, trial: Trial, fresh: bool = False) -> None:
        server = self.server
        if self._down and not server.is_ours and not server.is_alive():  # a dead engine's server still answers 500
            raise EvalkitError("the server is down since an earlier request")
        fresh |= self._down
        self.revive()
        server.take_branches()
        try:
            self._attempt(trial)
        except EvalkitError:
            self._down = not server.is_alive()
            raise
        trial.branches = server.take_branches()
        if server.is_ours and _timed_out(trial):  # whatever hung is still running in there
            self._down = True
        elif self._measures and not _went_unanswered(trial):
            return  # a hunt sends thousands, and the next would show a death
        elif server.is_alive():
            gained = self._read_acceptance()
            if server.is_ours:  # a deployment's counters include other people's requests
                trial.acceptance = trial.acceptance or gained
        else:
            self._down = True
            self._explain_death(trial, fresh)

    def _explain_death(self, trial: Trial, fresh: bool) -> None:
        server, last = self.server, trial.sent_back or trial.exchanges[-1]
        if not server.is_ours:
            if last.reply.error and not last.transport:
                trial.fail("alive", Finding("down"))
            elif trial.verdict != "error":
                trial.set_aside("transport", "the server was down after the reply")
            return
        trial.traceback, is_our_fault = server.post_mortem()
        if is_our_fault:
            trial.set_aside("failed", f"evalkit's worker failed: {exception_of(trial.traceback)}")
        elif last.was_blocked:
            pass  # the end of sequence that we forced is not a token that a model could have written
        elif any(exchange.was_blocked for exchange in trial.exchanges):
            trial.set_aside("undecided", "the engine died of a blocked spelling, before the others could be tried")
        elif fresh or (trial.traceback and last.transport != "unreachable"):
            trial.set_aside(None)
            trial.fail("alive", Finding("killed", error=exception_of(trial.traceback) or "no traceback"))
        else:  # something else may have killed it, such as a lack of memory: see if it happens again
            trial.set_aside(None)
            trial.traceback = ""
            self._attempt_watched(trial)

    def revive(self) -> None:
        """Restarts the server if the last request took it down."""
        if self._down and self.server.is_ours and not self._restart_error:
            try:
                self.server.restart()
            except EvalkitError as error:
                self._restart_error = EvalkitError(f"the server could not be restarted: {error}")
                return
            self._client.close()
            self._client = Client(self.server, self._settings.timeout)
            self._counted = Acceptance()
        self._down = False

    def _read_acceptance(self) -> Acceptance | None:
        """What the counters gained since they were last read."""
        now = read_counters(self.server) if self._speculates else None
        if now is None:
            return None
        gained, self._counted = now.plus(self._counted, sign=-1), now
        self.acceptance = self.acceptance.plus(gained)
        return gained


def _is_a_commit(cell: Cell) -> bool:
    return (
        backend_of(cell).starts_server and bool(cell.build) and parse_build(cell.build).kind in ("checkout", "nightly")
    )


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
        # A control vouches for the reply. What it costs or logs is a fault of its own.
        others = [each for control in controls for each in control if each.verdict != "pass"]
        broken = [each for each in others if each.obstacle or not {*each.failed_checks} <= _BESIDE_THE_REPLY]
        if broken and trial.verdict in ("pass", "fail"):
            worst = max(broken, key=lambda each: each.verdict == "error")
            reason = f"the control {worst.case.id} did not pass: {worst.reason}"
            trial.set_aside("control_error" if worst.verdict == "error" else "control", reason)
