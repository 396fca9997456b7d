"""Removes what must not be published from text, before it is stored or shown."""

import functools
import json
import os
import re
import socket
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from evalkit.paths import write_atomically

SECRET, HOST = "[redacted]", "private-host"
HIDDEN_HOSTS_VARIABLE = "EVALKIT_PRIVATE_HOSTS"  # comma-separated; a variable, so that kernels inherit it
LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "::1", "0.0.0.0")
_MIN_SECRET_LENGTH = 8
_SECRET_VARIABLE = re.compile(r"(^|_)(KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?)($|_)", re.IGNORECASE)
_SECRET_NAME = r"(?:api[-_]?key|(?:hf|access|auth)[-_]token|password|secret[-_]key|client[-_]secret)"
_SECRET_KEY = re.compile(rf"(?:.*[-_])?{_SECRET_NAME}|authorization", re.IGNORECASE)
_URL_END = r"(?=[:/\s\"'\\]|$)"
# Each rule is tried only if the text holds one of its hints, which keeps clean text cheap.
_RULES = [
    (("://",), r"(?<=://)[^/\s\"'<>]{1,500}@", f"{SECRET}@"),
    (("://",), r"(?i)([?&](?:[\w-]*(?:key|token|signature|credential)|sig|password)=)[^&\s\"'\\]+", rf"\1{SECRET}"),
    (("earer ",), r"\b([Bb]earer )[\w.~+/=-]{12,}", rf"\1{SECRET}"),
    (
        ("sk-", "hf_", "gh", "github_pat_", "AKIA", "xox", "eyJ"),
        r"\b(?:sk-[\w-]{16,}|hf_[A-Za-z0-9]{20,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|AKIA[A-Z0-9]{16}"
        r"|xox[abprs]-[\w-]{10,}|eyJ[\w-]{10,}\.[\w-]{10,}\.[\w-]{10,})",
        SECRET,
    ),
    (("--api", "--hf"), r"(--(?:api[-_]key|hf[-_]token)[= ])[^\s\"'\\-][^\s\"'\\]*", rf"\1{SECRET}"),
    (("api_key'", "hf_token'"), r"('(?:api_key|hf_token)': \[?')[^']+", rf"\1{SECRET}"),  # vLLM logs its arguments
    (("/home/", "/Users/"), r"(?<![\w.])/(?:home|Users)/[\w.@-]+", "~"),
    (
        (".internal", ".corp", ".lan", ".intranet", ".home.arpa", ".cluster.local"),
        r"(?<![\w.-])(?:[a-z0-9-]+\.)+(?:internal|corp|lan|intranet|home\.arpa|cluster\.local)(?![\w.(-])",
        HOST,
    ),
    (("://",), rf"(?:(?<=://)|(?<=\]@))(?!localhost{_URL_END})[A-Za-z][\w-]*(?:\.local)?{_URL_END}", HOST),
    (
        ("10.", "172.", "192.168."),
        r"(?<![\w.=-])(?:10\.\d{1,3}|172\.(?:1[6-9]|2\d|3[01])|192\.168)\.\d{1,3}\.\d{1,3}(?!\w|\.\d)",
        HOST,
    ),
]
_COMPILED = [(hints, re.compile(pattern), replacement) for hints, pattern, replacement in _RULES]
_known_secrets: set[str] = set()


def hide_secret(value: str) -> None:
    _known_secrets.add(value)


def hide_host_of(url: str) -> None:
    """A deployment's address is private, whatever it looks like."""
    host = urlsplit(url).hostname
    hidden = os.environ.get(HIDDEN_HOSTS_VARIABLE, "").split(",")
    if host and host not in LOOPBACK_HOSTS and host not in hidden:
        os.environ[HIDDEN_HOSTS_VARIABLE] = ",".join(filter(None, [*hidden, host]))


@functools.lru_cache(maxsize=8)
def _secret_variables(names: tuple[str, ...]) -> list[str]:
    return [name for name in names if _SECRET_VARIABLE.search(name)]


def _own_values() -> list[tuple[str, str, str]]:
    """This machine's secrets, hosts and home folder: each as text, a pattern and a replacement."""
    values = {os.environ.get(name, "") for name in _secret_variables(tuple(os.environ))} | _known_secrets
    secrets = sorted((v for v in values if len(v) >= _MIN_SECRET_LENGTH and not v.startswith("/")), key=len)
    found = [(secret, re.escape(secret), SECRET) for secret in reversed(secrets)]
    for host in [*os.environ.get(HIDDEN_HOSTS_VARIABLE, "").split(","), socket.gethostname()]:
        if not host.isalpha() and len(host) > 3:  # a host named by a plain word is hidden only in URLs
            found.append((host, rf"(?<![\w.-]){re.escape(host)}(?![\w-])", HOST))
    if len(home := str(Path.home())) > 1:
        found.append((home, rf"(?<![\w./#-]){re.escape(home)}(?![\w-])", "~"))
    return found


def _redact(text: str, own: list[tuple[str, str, str]]) -> str:
    for literal, pattern, replacement in own:
        if literal in text:
            text = re.sub(pattern, replacement, text)
    for hints, compiled, replacement in _COMPILED:
        if any(hint in text for hint in hints):
            text = compiled.sub(replacement, text)
    return text


def redact(text: str) -> str:
    return _redact(text, _own_values())


def redact_value(value: Any) -> Any:
    """Any JSON value, with every string in it redacted."""
    own = _own_values()

    def walk(item: Any, key: str = "") -> Any:
        if isinstance(item, str):
            return SECRET if item and key and _SECRET_KEY.fullmatch(key) else _redact(item, own)
        if isinstance(item, dict):
            return {_redact(name, own): walk(inner, name) for name, inner in item.items()}
        if isinstance(item, list | tuple):  # in a command, the flag before a value names it
            names = ["", *(each if str(each).startswith("--") else "" for each in item)]
            return [walk(inner, str(name)) for name, inner in zip(names, item, strict=False)]
        return item

    return walk(value)


def redacted_json(value: Any, indent: int | None = None) -> str:
    return json.dumps(redact_value(value), indent=indent)


def redact_file(path: Path) -> None:
    if path.exists():
        text = path.read_text(encoding="utf-8", errors="replace")
        if (clean := redact(text)) != text:
            write_atomically(path, clean)
