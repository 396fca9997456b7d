"""vLLM's own log, with --enable-log-requests and --enable-log-outputs, at the level DEBUG.

A request's lines lie among those of others. Its body has a line from 0.31 on, and for Messages in every release.
"""

import ast
import contextlib
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from evalkit.protocol.endpoints import ENDPOINTS, as_mapping
from evalkit.sources.traffic.bodies import endpoint_of_body, is_request
from evalkit.sources.traffic.entries import Format, Found, Place, Tokens
from evalkit.sources.traffic.readers import vllm_values as values

FORMAT = Format("vLLM's request log")
# Only a logger's prefix may come first, or a prompt that quotes such a line would be taken for one.
_LINE = re.compile(
    r"""(?P<prefix>[^{"']{0,300}?)(?:Request (?P<body>\S+) JSON body: |Request (?P<prompt>\S+) details: prompt: """
    r"|Received request (?P<params>\S+): params: |Received (?P<messages>messages) request "
    r"|(?P<converted>Convert) to OpenAI request |Anthropic Messages (?P<answer>Response): "
    r"|Generated response (?P<output>\S+?)(?: \(streaming (?P<stream>delta|complete)\))?(?::| details:) (?=output)"
    r"|(?P<start>non-default) args: )"
)
_KINDS = ("body", "prompt", "params", "messages", "converted", "answer", "output", "start")
_ANY_LINE = re.compile(r"""[^{"']{0,200}\b(?:DEBUG|INFO|WARNING) \d\d-\d\d \d\d:\d\d:\d\d \[""")
_ENGINE_ID = re.compile(r"(chatcmpl|cmpl)-(.+)|resp_.+")
_PREFIXES = {"chat": "chatcmpl", "messages": "chatcmpl", "completions": "cmpl", "responses": "resp"}
_ESCAPE = re.compile(r"\\+(?:u[0-9a-fA-F]{4}|[nrt])")
_MOST_OPEN, _MOST_OPEN_BYTES = 5000, 2**27  # a request waits for its reply until this much has come after it
_NO_BODY = (
    "the log holds no body for it. vLLM logs one from 0.31 on, with VLLM_LOGGING_LEVEL=DEBUG; "
    "with an older release, record your traffic with `evalkit capture`"
)


def opens(head: bytes) -> bool:
    lines = [_unwrapped(line) for line in head.decode("utf-8-sig", "replace").split("\n")]
    if any((found := _LINE.match(line)) and not found["start"] for line in lines):
        return True
    return any(map(_ANY_LINE.match, lines)) and not any(re.match(r"\W*curl ", line) for line in lines)


def _unwrapped(line: str) -> str:
    """Docker's json-file driver, or a JSON formatter, puts each line in a record."""
    with contextlib.suppress(ValueError, RecursionError):
        record = as_mapping(json.loads(line)) if line.startswith("{") else {}
        if record.keys() >= {"log", "stream", "time"} or record.keys() >= {"message", "levelname"}:
            return str(record.get("log", record.get("message")))
    return line


@dataclass
class _Open:
    place: Place
    found: Found
    process: str
    size: int = 0
    body_id: str = ""
    is_converted: bool = False  # a Messages request, whose body as chat's comes next
    is_received: bool = False
    prompt: tuple[str, list[int]] = ("", [])
    params: str = ""
    ids: list[int] = field(default_factory=list)
    outputs: list[values.Output] = field(default_factory=list)


def read(lines: Iterable[tuple[Place, str]]) -> Iterator[tuple[Place, Found]]:
    log, begun = _Log(), ""
    for place, line in lines:
        if (text := _unwrapped(line)) is not line and '"stream"' in line and not text.endswith("\n"):
            begun += text  # Docker splits a line at 16 KiB
            continue
        text, begun = begun + text, ""
        if found := _LINE.match(text):
            log.take(place, found, text[found.end() :].rstrip())
            yield from log.finished(_MOST_OPEN)
    yield from log.finished(0)


class _Log:
    def __init__(self) -> None:
        self._open: dict[int, _Open] = {}  # the oldest first
        self._by_id: dict[str, int] = {}  # under each id that its lines have had
        self._waiting: list[_Open] = []  # bodies that the engine has not received
        self._size, self._limit, self._tells_receipts = 0, 0, False

    def take(self, place: Place, line: re.Match[str], rest: str) -> None:
        kind = next(kind for kind in _KINDS if line[kind])
        process = "".join(re.findall(r"pid=\d+", line["prefix"]))
        if kind == "start":
            self._limit = int("".join(re.findall(r"'max_log_len': (\d+)", rest)) or 0)
        elif kind == "converted":
            for last in [each for each in self._waiting if each.process == process and not each.body_id][-1:]:
                last.is_converted = True
        elif kind in ("body", "messages"):
            self._take_body(place, process, "" if kind == "messages" else line[kind], rest)
        elif kind == "answer":
            with contextlib.suppress(*values.UNREADABLE):
                if each := self._known((reply := ast.literal_eval(rest))["id"]):
                    each.found.reply = reply
        elif each := self._owner(place, process, line[kind], rest if kind == "prompt" else "", kind == "output"):
            try:
                self._take_detail(each, kind, line["stream"] or "", rest)
            except values.UNREADABLE:
                each.found.problem = f"line {place.number} of the log is cut short"

    def _take_body(self, place: Place, process: str, name: str, text: str) -> None:
        converted = (e for e in self._waiting if name and e.is_converted and e.process == process and not e.body_id)
        if not (each := next(converted, None)):
            each = self._begin(place, process, len(text))
            each.found.endpoint = "responses" if name.startswith("resp_") else "" if name else "messages"
            each.found.request = values.body_as_sent(text, each.found.endpoint)
            each.found.problem = "" if each.found.request else "its body is cut short; unset --max-log-len"
            each.found.other = "another endpoint" if name == "N/A" else ""
            self._waiting = [*self._waiting[-255:], *([] if each.found.other else [each])]
        if name not in ("", "N/A"):
            each.body_id, each.found.own_id, self._by_id[name] = name, name, each.place.number

    def _begin(self, place: Place, process: str, size: int) -> _Open:
        self._size += size
        return self._open.setdefault(place.number, _Open(place, Found(FORMAT), process, size))

    def _known(self, name: str) -> _Open | None:
        return self._open.get(self._by_id.get(name, 0))

    def _owner(self, place: Place, process: str, name: str, prompt: str, is_output: bool) -> _Open | None:
        """The engine's id is the body's with a prefix and a prompt's number, unless the client sent X-Request-Id."""
        whole = re.sub(r"(?<=^cmpl-)(.+)-\d+$|(?<=^resp_)(.+)_\d+$", r"\1\2", name) if not is_output else name
        own = re.sub(r"^[a-z]+-", "", whole)
        waiting = [each for each in self._waiting if each.process == process and not is_output]
        each = next((each for each in waiting if each.body_id in (own, whole, re.sub(r"-\d+$", "", own))), None)
        if each is None and whole in self._by_id and not (prompt and waiting):
            return self._known(whole)
        if each is None:
            alike = _senders(waiting, whole, prompt)
            each = alike[0] if alike else self._begin(place, process, len(prompt))
            if len({json.dumps(other.found.request) for other in alike}) > 1:
                each.found.lacks = "which of several replies is its own"
        self._waiting = [other for other in self._waiting if other is not each]
        self._tells_receipts = each.is_received = True
        self._by_id[whole], each.found.own_id = each.place.number, whole
        if not (engine := _ENGINE_ID.fullmatch(whole)):
            each.found.path, each.found.other = whole.partition("-")[0].replace("embd", "embedding"), "another endpoint"
        elif not each.found.endpoint:
            each.found.endpoint = {"chatcmpl": "chat", "cmpl": "completions"}.get(engine[1], "responses")
        return each

    def _take_detail(self, each: _Open, kind: str, stream: str, rest: str) -> None:
        if kind == "prompt":
            prompt, ids = values.prompt_of(rest)
            is_whole = each.found.request is None and each.found.endpoint == "completions"
            if is_whole and each.prompt[0]:
                each.found.problem = _NO_BODY  # it has several prompts
            each.prompt = (prompt if is_whole else prompt[:2000]), ids
        elif kind == "params":
            each.params = rest
        elif stream == "delta":
            each.found.is_cut |= rest.endswith("finish_reason: length")
        elif rest.startswith("output_token_ids"):
            each.ids = values.ids_in(rest)
        else:
            each.outputs.append(values.output_of(rest, bool(stream), each.ids))
            if self._limit and len(each.outputs[-1].text) >= self._limit:
                each.found.problem = "its reply is cut short; unset --max-log-len"

    def finished(self, most_open: int) -> Iterator[tuple[Place, Found]]:
        while len(self._open) > most_open or self._size > _MOST_OPEN_BYTES:
            each = self._open.pop(next(iter(self._open)))
            found, self._size = each.found, self._size - each.size
            if found.request is None and found.endpoint == "completions" and each.prompt[0] and each.params:
                found.request = values.completion_request(each.prompt[0], each.params)
                found.lacks = "the fields of a completion that are no sampling parameters"
            if found.request is None:
                found.problem = found.problem or _NO_BODY
            # The log has no statuses. A body that never reached the engine was refused.
            found.status = 200 if each.is_received or not self._tells_receipts else 400
            if each.outputs and not found.lacks.startswith("which"):
                found.tokens = Tokens(each.outputs[0].ids, *each.prompt) if len(each.outputs) == 1 else None
                values.add_reply(found, each.outputs)
                if found.text and found.endpoint != "completions" and "skip_special_tokens=True" in each.params:
                    found.skips_special_tokens, found.needs_tokens = True, "the markers of a streamed reply"
            yield each.place, found


def _senders(waiting: list[_Open], name: str, line: str) -> list[_Open]:
    """The waiting bodies that may be this prompt's. Before 0.31 most requests have none, so the words must tell."""
    prompt = ""
    with contextlib.suppress(*values.UNREADABLE):
        prompt = _words(values.prompt_of(line)[0])
    kind = name.replace("_", "-").partition("-")[0]
    waiting = [e for e in waiting if kind not in _PREFIXES.values() or _PREFIXES.get(_endpoint(e.found), kind) == kind]
    quoted = [each for each in waiting if prompt and _last_words(each.found) in prompt]
    return quoted or [each for each in waiting if each.body_id]


def _endpoint(found: Found) -> str:
    return found.endpoint or (endpoint_of_body(found.request) if is_request(found.request) else "")


def _words(text: str) -> str:
    """A template may escape a line end."""
    return f" {' '.join(re.findall('[A-Za-z0-9]+', _ESCAPE.sub(' ', text)))} "


def _last_words(found: Found) -> str:
    said = ENDPOINTS[_endpoint(found)].said(found.request) if is_request(found.request) else []
    return _words("".join(each.text for each in said[-1:]))
