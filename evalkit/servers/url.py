"""The url backend: a server that someone else runs."""

import contextlib
import json
import os
from typing import Any
from urllib.parse import urlsplit

import httpx2

from evalkit.errors import EvalkitError
from evalkit.redaction import LOOPBACK_HOSTS, hide_host_of, hide_secret
from evalkit.servers.cell import Cell
from evalkit.worker.settings import ABOUT_PATH

KEY_VARIABLES = ("EVALKIT_API_KEY", "VLLM_API_KEY", "OPENAI_API_KEY")
_DOWN = (500, 502, 503, 504)


def is_loopback(url: str) -> bool:
    return urlsplit(url).hostname in LOOPBACK_HOSTS


class RemoteServer:
    is_ours = False

    def __init__(self, cell: Cell) -> None:
        self._cell = cell
        self.base_url = str(cell.url).rstrip("/").removesuffix("/v1")
        self.api_key = next(filter(None, map(os.environ.get, KEY_VARIABLES)), "none").strip()
        hide_secret(self.api_key)
        hide_host_of(self.base_url)

    def __enter__(self) -> "RemoteServer":
        headers = {"Authorization": f"Bearer {self.api_key}"}
        self._http = httpx2.Client(headers=headers, timeout=10, trust_env=not is_loopback(self.base_url))
        if not self.is_alive():
            self._http.close()
            raise EvalkitError(f"no server answers at {self.base_url}")
        self._version = self._ask("/version").get("version")
        self.is_vllm = self._version is not None
        self.worker: str | None = self._ask(ABOUT_PATH).get("backend")  # set behind `evalkit serve`
        served = [model["id"] for model in self._ask("/v1/models").get("data") or []]
        profile = self._cell.profile
        likely = [name for name in (profile.id, profile.weights) if name in served]
        self.model_name = str(self._cell.served_model or [*likely, *served, profile.id][0])
        return self

    def __exit__(self, *exception: object) -> None:
        self._http.close()

    def get(self, path: str) -> str | None:
        try:
            return self._http.get(self.base_url + path).raise_for_status().text
        except httpx2.HTTPError:
            return None

    def post(self, path: str, body: dict[str, Any]) -> Any:
        return self._http.post(self.base_url + path, json=body).raise_for_status().json()

    def _ask(self, path: str) -> dict[str, Any]:
        with contextlib.suppress(ValueError):
            if isinstance(answer := json.loads(self.get(path) or ""), dict):
                return answer
        return {}

    def is_alive(self) -> bool:
        """Not every server has /health, so any answer but a server error will do."""
        try:
            return self._http.get(f"{self.base_url}/health").status_code not in _DOWN
        except httpx2.HTTPError:
            return False

    def take_trace(self, name: str) -> list[dict[str, Any]]:
        return list(json.loads(self.get(f"{ABOUT_PATH}/{name}") or "[]"))

    def provenance(self) -> dict[str, Any]:
        return {
            "versions": {"vllm": self._version} if self._version else {},
            "served_model": self.model_name,
            "tokenizer": "the server's",
            "worker": self.worker,
        }
