"""Tells a running server's worker what to write. A turn is spelled for the client's own request, so this runs here."""

import contextlib
import json
import re
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from evalkit.core import Cell, EvalkitError, InputError, UnsupportedError, merge_options
from evalkit.core.progress import say
from evalkit.core.redaction import redact
from evalkit.formats import Case, Line, Turn
from evalkit.models.profile import load_model
from evalkit.protocol.endpoints import ENDPOINTS, Endpoint, as_mapping
from evalkit.protocol.validation.judge import Judge
from evalkit.running.consent import check_options
from evalkit.running.playing.playlist import Moment, Playlist, moment_of
from evalkit.running.sending.instructions import with_instructions, worker_instructions
from evalkit.servers.backends import backend_of
from evalkit.servers.backends.protocol import Server
from evalkit.servers.serving.local import LocalServer
from evalkit.servers.worker.settings import ABOUT_PATH, without_instructions
from evalkit.sources.traffic.capture import Passed
from evalkit.sources.traffic.proxy import Answer, Proxy
from evalkit.sources.turns.improvising import REASONING, answer_to, improvised_script, ways_to_write

_BY_PATH = {f"/v1{api.path}": api for api in ENDPOINTS.values()}
_UNREADABLE = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


def cell_for(cell: Cell, cases: list[Case]) -> Cell:
    """With the server options that the cases need."""
    if cases and not backend_of(cell).follows_scripts:
        raise InputError(f"the {cell.backend} backend follows no script, so it cannot play a case or a log")
    for case in cases:
        check_options(case, cell)
    return cell.model_copy(update={"options": merge_options(*(case.options for case in cases), cell.options)})


class Playing(NamedTuple):
    server: Server
    front: Proxy | None

    @property
    def base_url(self) -> str:
        """The one for clients."""
        return (self.front or self.server).base_url


@contextlib.contextmanager
def playing(cell: Cell, cases: list[Case], log: Path, port: int) -> Iterator[Playing]:
    """The cell's server, which answers from the cases if there are any.

    A proxy in front of it adds the scripts. It also gives the traces, since the Rust front end takes no middleware.
    """
    backend = backend_of(cell)
    if not backend.has_own_worker or (not cases and cell.frontend == "python"):
        with backend.server(cell, log, port) as server:
            yield Playing(server, None)
        return
    server = LocalServer(backend, backend.launch(cell), log)
    with contextlib.closing(Judge()) as judge:
        player = _Player(Playlist(cases) if cases else None, cell.model, server, judge)
        front = Proxy(lambda: server.base_url, port, player.note_reply, player.on_request)
        with front, server, front.serving():  # a port that is taken is refused before vLLM starts
            yield Playing(server, front)


class _Player:
    def __init__(self, playlist: Playlist | None, model: str, server: LocalServer, judge: Judge) -> None:
        self._playlist, self._model, self._vllm, self._judge = playlist, model, server, judge
        self._profile, self._lock = load_model(model), threading.Lock()
        self._moments: dict[str, Moment] = {}  # by the id of the response

    def on_request(self, path: str, body: bytes) -> bytes | Answer:
        folder, _, trace = path.rpartition("/")
        if path == ABOUT_PATH:
            engine = self._vllm.provenance()["engine"]
            return Answer(200, {"backend": self._vllm.token_source.name, "engine": engine})
        if folder == ABOUT_PATH and trace.isalnum():
            return Answer(200, self._vllm.take_trace(trace))
        if not (self._playlist and body and (api := _BY_PATH.get(path))):
            return body
        try:
            if not without_instructions(request := json.loads(body))[1]:
                with self._lock:
                    told = self._instructions(api, request, self._playlist.part_at(self._moment(api, request)))
                return json.dumps(with_instructions(request, told)).encode()
        except EvalkitError as error:
            return Answer(
                501, {"error": {"type": "evalkit", "message": redact(f"evalkit cannot play this turn: {error}")}}
            )
        except _UNREADABLE:  # vLLM answers a bad body itself
            say("A request could not be read, so it got no script")
        return body

    def note_reply(self, passed: Passed) -> None:
        api, found = _BY_PATH.get(passed.target.partition("?")[0]), re.search(rb'"id": ?"([^"]+)"', passed.reply)
        if self._playlist and api and found:
            with contextlib.suppress(*_UNREADABLE):
                if "thread" in (request := json.loads(passed.body)) or "previous_response_id" in api.own_keys:
                    self._moments[found[1].decode()] = self._moment(api, request)

    def _moment(self, api: Endpoint, request: dict[str, Any]) -> Moment:
        # Anthropic's tool runner sends only what is new, in a thread, although vLLM keeps none.
        earlier = request.get("previous_response_id") or as_mapping(request.get("thread")).get("previous_message_id")
        return moment_of(api, request, self._moments.get(str(earlier), Moment()))

    def _instructions(self, api: Endpoint, request: dict[str, Any], part: Case | None) -> dict[str, Any]:
        keys = {"id": "closing-answer", "model": self._model, "endpoint": api.name, "request": request}
        asked = Case.model_validate(keys)
        played = part.model_copy(update={"endpoint": api.name, "request": request}) if part else asked
        say(redact(f"/v1{api.path}: playing {played.id if part else 'a closing answer'}"))
        told = worker_instructions(played, self._profile, self._script(part, asked), server=self._vllm)
        return told | ({"deltas": played.deltas} if played.deltas else {})

    def _script(self, part: Case | None, asked: Case) -> list[Line]:
        """The client may demand what the case did not, so a reply that its grammar allows comes last."""
        demands = asked.api.demands(asked.request)
        must_call = demands.tool_choice in ("required", "named")
        if not part and not must_call:
            answer = Turn(reasoning=REASONING, content=answer_to(demands, self._judge))
            return ways_to_write(answer, demands, asked.api.is_raw)
        if not part or not part.script:
            return improvised_script(asked, self._judge)
        allowed: list[Line] = []
        with contextlib.suppress(UnsupportedError):
            allowed = improvised_script(asked, self._judge) if must_call or demands.constraint else []
        # The worker can turn only to a line that agrees with what it has written.
        first, end = part.script[0], self._profile.reasoning_end
        thought = first.partition(end)[0] if isinstance(first, str) and end and end in first else None
        same = {"reasoning": first.reasoning if isinstance(first, Turn) else thought}
        return [*part.script, *(each.model_copy(update=same) if isinstance(each, Turn) else each for each in allowed)]
