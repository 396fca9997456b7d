"""Tells a running server's worker what to write. A turn is spelled for the client's own request, so this runs here."""

import contextlib
import dataclasses
import json
import socketserver
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from evalkit.core import Cell, EvalkitError, InputError, UnsupportedError, merge_options
from evalkit.core.progress import say
from evalkit.core.redaction import redact
from evalkit.core.scratch import socket_folder
from evalkit.formats import Case, Line, Turn
from evalkit.models.profile import load_model
from evalkit.protocol.endpoints import ENDPOINTS, Endpoint
from evalkit.protocol.validation.judge import Judge
from evalkit.running.consent import check_options
from evalkit.running.playing.playlist import Moment, Playlist, moment_of
from evalkit.running.sending.instructions import worker_instructions
from evalkit.servers.backends import backend_of
from evalkit.servers.backends.protocol import Server
from evalkit.servers.serving.local import LocalServer
from evalkit.servers.worker.settings import PLAYER_KEY
from evalkit.sources.turns.improvising import REASONING, answer_to, improvised_script, ways_to_write

_BY_PATH = {f"/v1{api.path}": api for api in ENDPOINTS.values()}


def cell_for(cell: Cell, cases: list[Case]) -> Cell:
    """With the server options that the cases need."""
    if cases and not backend_of(cell).follows_scripts:
        raise InputError(f"the {cell.backend} backend follows no script, so it cannot play a case or a log")
    for case in cases:
        check_options(case, cell)
    return cell.model_copy(update={"options": merge_options(*(case.options for case in cases), cell.options)})


@contextlib.contextmanager
def playing(cell: Cell, cases: list[Case], log: Path, port: int) -> Iterator[Server]:
    """The cell's server, which answers from the cases if there are any."""
    backend = backend_of(cell)
    with contextlib.ExitStack() as stack:
        if not cases:
            yield stack.enter_context(backend.server(cell, log, port))
            return
        playlist, launch, path = Playlist(cases), backend.launch(cell), stack.enter_context(socket_folder()) / "player"
        settings = launch.worker_settings | {PLAYER_KEY: str(path)}
        server = LocalServer(backend, dataclasses.replace(launch, worker_settings=settings), log, port)
        judge = stack.enter_context(contextlib.closing(Judge()))
        listener = stack.enter_context(_Player(path, playlist, cell.model, server, judge))
        threading.Thread(target=listener.serve_forever, daemon=True).start()
        stack.callback(listener.shutdown)
        yield stack.enter_context(server)


class _Question(socketserver.StreamRequestHandler):
    server: "_Player"

    def handle(self) -> None:
        (path, answered), body = json.loads(self.rfile.readline()), self.rfile.read()
        api = _BY_PATH.get(path)
        answer: dict[str, Any] = {}
        try:
            answer = self.server.answer(api, json.loads(body), answered) if api else {}
        except EvalkitError as error:
            answer = {"error": {"type": "evalkit", "message": redact(f"evalkit cannot play this turn: {error}")}}
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):  # vLLM answers a bad body itself
            say("A request could not be read, so it got no script")
        self.wfile.write(json.dumps(answer).encode())


class _Player(socketserver.UnixStreamServer):
    request_queue_size = 1024

    def __init__(self, path: Path, playlist: Playlist, model: str, server: Server, judge: Judge) -> None:
        super().__init__(str(path), _Question)
        self._playlist, self._model, self._vllm, self._judge = playlist, model, server, judge
        self._profile, self._moments = load_model(model), list[Moment]()

    def answer(self, api: Endpoint, request: dict[str, Any], answered: int | None) -> dict[str, Any]:
        """`answered` is the number of the earlier answer that this request continues by its response's id."""
        moment = moment_of(api, request, Moment() if answered is None else self._moments[answered])
        answer: dict[str, Any] = {"instructions": json.dumps(self._instructions(api, request, moment))}
        if "previous_response_id" in api.own_keys or "thread" in request:
            self._moments.append(moment)
            answer["number"] = len(self._moments) - 1
        return answer

    def _instructions(self, api: Endpoint, request: dict[str, Any], moment: Moment) -> dict[str, Any]:
        part = self._playlist.part_at(moment)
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
