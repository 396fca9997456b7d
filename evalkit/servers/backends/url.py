"""The url backend: a server that someone else runs."""

import contextlib
import json
import os
import re
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

import httpx2

from evalkit.core import Cell, EvalkitError, InputError, Provenance, UnsupportedError, merge_options
from evalkit.core.paths import GIB, digest
from evalkit.core.redaction import LOOPBACK_HOSTS, hide_host_of, hide_secret, holds_credentials
from evalkit.models.profile import load_model
from evalkit.protocol.endpoints import as_mapping
from evalkit.servers.backends.protocol import Backend, Needs, Server, detokenized, frontend_of
from evalkit.servers.serving.dry_run import comment
from evalkit.servers.worker.settings import ABOUT_PATH

KEY_VARIABLE = "EVALKIT_API_KEY"
NO_KEY = "none"
_DOWN = (500, 502, 503, 504)
_PROBE_SECONDS = 30
_ENDPOINT = re.compile(r"/(chat/completions|completions|responses|messages|models)$")


def is_loopback(url: str) -> bool:
    return urlsplit(url).hostname in LOOPBACK_HOSTS


def api_url(address: str) -> str:
    """What the endpoints' paths are added to. `/v1` is implied unless the address names a version."""
    try:
        url = httpx2.URL(address.strip())
        _ = urlsplit(address).port
    except (httpx2.InvalidURL, ValueError) as error:
        raise InputError(f"url: {error}") from None
    if url.query or url.fragment:
        raise InputError("url: the address must end with its path, with no ? or # part")
    root = _ENDPOINT.sub("", address.strip().rstrip("/"))
    return root if re.search(r"/v\d\w*(/|$)", urlsplit(root).path) else f"{root}/v1"


def _key_variable_for(url: str) -> str | None:
    """A key goes only to the server that it was meant for. `vllm serve` on this machine reads VLLM_API_KEY."""

    def origin(address: str) -> object:
        parts = urlsplit(address.strip().lower())
        return parts.scheme, parts.netloc.removesuffix({"http": ":80", "https": ":443"}.get(parts.scheme, ""))

    is_meant = {
        KEY_VARIABLE: True,
        "VLLM_API_KEY": is_loopback(url),
        "OPENAI_API_KEY": origin(url) == origin(os.environ.get("OPENAI_BASE_URL") or "https://api.openai.com"),
    }
    return next((name for name in is_meant if is_meant[name] and os.environ.get(name, "").strip()), None)


class Url(Backend):
    name, evidence = "url", "A running deployment was reached by its address."
    own_axes, starts_server = ("url", "served_model"), False

    def check(self, cell: Cell) -> None:
        if not re.match(r"https?://[^/\s]", cell.url or ""):
            raise InputError("the url backend needs an address, such as --url http://127.0.0.1:8000")
        if holds_credentials(cell.url or ""):
            raise InputError("url: leave credentials out of the address; set EVALKIT_API_KEY instead")
        if cell.patches:
            raise InputError("patches cannot be applied to a server that someone else runs")

    def needs(self, cell: Cell) -> Needs:
        return Needs(1, GIB // 2)

    def server(self, cell: Cell, log: Path | None = None, port: int = 0) -> "RemoteServer":
        return RemoteServer(cell)

    def dry_run(self, cell: Cell, port: int) -> list[str]:
        return [comment(f"Nothing is started: requests go to {api_url(str(cell.url))}")]


BACKEND = Url()


class RemoteServer(Server):
    is_ours = groups_deltas = False

    def __init__(self, cell: Cell) -> None:
        self._cell, self.options = cell, merge_options(load_model(cell.model).options, cell.options)
        self.api_url = api_url(str(cell.url))
        self.base_url = self.api_url.removesuffix("/v1")
        self._key_variable = _key_variable_for(self.api_url)
        self.api_key = os.environ[self._key_variable].strip() if self._key_variable else NO_KEY
        if not (self.api_key.isascii() and self.api_key.isprintable()):
            raise InputError(f"{self._key_variable} holds a character that a key cannot have")
        hide_secret(self.api_key)
        hide_host_of(self.base_url)

    def __enter__(self) -> Self:
        from evalkit.servers.backends import BACKENDS  # the table holds this module, so it cannot be imported above

        headers = {"Authorization": f"Bearer {self.api_key}"}
        self._http = httpx2.Client(headers=headers, timeout=_PROBE_SECONDS, trust_env=not is_loopback(self.base_url))
        with contextlib.ExitStack() as on_failure:
            on_failure.callback(self._http.close)
            if cause := self._why_down():
                raise EvalkitError(f"no server answers at {self.base_url}: {cause}")
            self.model_name = self._cell.served_model or self._choose_model()
            told = self._ask("/version")
            version, self._frontend = told.get("version"), frontend_of(told) if told else self._cell.frontend
            if self._cell.frontend == "rust" != self._frontend:
                raise UnsupportedError(f"the server at {self.base_url} runs vLLM's Python front end")
            self._version = version if isinstance(version, str) else None
            self.is_vllm = self._version is not None
            about = self._ask(ABOUT_PATH)  # `evalkit serve` says which backend it runs
            self.token_source = BACKENDS.get(str(about.get("backend")), BACKEND)
            self._engine = as_mapping(about.get("engine")) if self.token_source.has_own_worker else {}
            self._identity = self._identify()
            on_failure.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._http.close()

    def _choose_model(self) -> str:
        """The profile's own if it is served, or else the only one. With no listing, the profile's id."""
        profile = load_model(self._cell.model)
        served: dict[str, str] = {}
        with contextlib.suppress(httpx2.HTTPError, ValueError, LookupError, TypeError):
            listing = self._http.get(f"{self.api_url}/models")
            if listing.status_code == 401:
                key = f"refuses the key in {self._key_variable}" if self._key_variable else "needs a key"
                raise EvalkitError(f"the server at {self.base_url} {key}; set {KEY_VARIABLE}")
            # vLLM lists each alias of a model, all with one root.
            served = {str(model["id"]): str(model.get("root") or model["id"]) for model in listing.json()["data"]}
        names = (profile.options.get("served-model-name"), profile.id, profile.weights)
        if likely := [name for name in names if isinstance(name, str) and name in served]:
            return likely[0]
        if len(set(served.values())) > 1:
            raise InputError(f"the server has several models ({', '.join(list(served)[:5])}); give --served-model")
        return next(iter(served), profile.id)

    def _identify(self) -> str | None:
        """vLLM changes its build and flags only in a restart, and its metrics tell when it started."""
        started = re.search(r"^process_start_time_seconds (\S+)$", self.get("/metrics") or "", re.MULTILINE)
        return digest([started[1], self._version, self.model_name]) if started else None

    def restart(self) -> None:
        """That is for whoever runs it."""

    def get(self, path: str) -> str | None:
        try:
            return self._http.get(self.base_url + path).raise_for_status().text
        except httpx2.HTTPError:
            return None

    def detokenize(self, tokens: list[int]) -> str | None:
        return detokenized(self._http, self, tokens)

    def _ask(self, path: str) -> dict[str, Any]:
        with contextlib.suppress(ValueError):
            if isinstance(answer := json.loads(self.get(path) or ""), dict):
                return answer
        return {}

    def _why_down(self) -> str | None:
        """Not every server has /health, so any answer but a server error will do."""
        try:
            status = self._http.get(f"{self.base_url}/health").status_code
        except httpx2.HTTPError as error:
            return str(error) or type(error).__name__
        return f"/health gives status {status}" if status in _DOWN else None

    def is_alive(self) -> bool:
        return self._why_down() is None

    def take_trace(self, name: str) -> list[dict[str, Any]]:
        return list(json.loads(self.get(f"{ABOUT_PATH}/{name}") or "[]"))

    def provenance(self) -> Provenance:
        return {
            "versions": {"vllm": self._version} if self._version else {},
            "frontend": self._frontend,
            "served_model": self.model_name,
            "server_identity": self._identity,
            "tokenizer": "the server's",
            "engine": self._engine,
            "worker": self.token_source.name if self.token_source.has_own_worker else None,
        }
