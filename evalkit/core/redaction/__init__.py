"""Removes what must not be published from text, before it is stored or shown.

Identifiers, such as a case's id, are never changed: results are found and grouped by them.
Logs and commands lose all that looks private. Cases and model output are full of made-up addresses and
passwords that a verdict may turn on, so they lose only what is surely private, in a way that keeps its shape.
"""

import bisect
import functools
import itertools
import json
import os
import re
import socket
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

from evalkit.core.paths import digest, write_atomically
from evalkit.core.redaction.rules import (
    HOST,
    IN_CONTENT,
    IN_LOGS,
    RANDOM,
    SECRET,
    SECRET_KEY,
    URL_CREDENTIALS,
    WORD_START,
    Rule,
    rule,
)

HIDDEN_HOSTS_VARIABLE = "EVALKIT_PRIVATE_HOSTS"  # comma-separated; a variable, so that kernels inherit it
LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "::1", "0.0.0.0")
_MIN_SECRET_LENGTH = 8
_SECRET_VARIABLE = re.compile(r"(^|_)((API)?KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?)($|_)", re.IGNORECASE)
# Under these keys lies what a user asked or a model wrote.
_CONTENT_KEYS = {
    "prompt",
    "steps",
    "request",
    "script",
    "expect",
    "loop",
    "body",
    "deltas",
    "trace",
    "content",
    "reasoning",
    "tool_calls",
}
# Outside content, a plain name under one of these keys or flags identifies something. A path there is still redacted.
_IDENTIFIER_KEY = re.compile(
    r"id|cases?|base_case|suite|cell|build|patches|model|served_model|backend|spec_method|hardware|endpoint|verdict"
    r"|failed_checks|(--)?(served-model-name|[\w-]+-parser)"
)
_SECRET_HEADER = re.compile("auth|key|token|secret|cookie|session|signature", re.IGNORECASE)
_PLAIN_NAME = re.compile(r"[\w.@+-]+")
_STREAMED_KEYS = {"content", "reasoning", "reasoning_content", "arguments", "text", "delta", "thinking", "partial_json"}
_TEXTLESS = {int, float, bool, type(None)}  # most of a stream's values, which are not worth a call each
_Streams = dict[tuple[str, ...], list[tuple[str, dict[str, Any]]]]
_known_secrets: set[str] = set()


def hide_secret(value: str) -> None:
    _known_secrets.add(value)


def hide_host_of(url: str) -> None:
    """A deployment's address is private, whatever it looks like."""
    host = urlsplit(url).hostname
    hidden = os.environ.get(HIDDEN_HOSTS_VARIABLE, "").split(",")
    if host and host not in LOOPBACK_HOSTS and host not in hidden:
        os.environ[HIDDEN_HOSTS_VARIABLE] = ",".join(filter(None, [*hidden, host]))


def holds_credentials(url: str) -> bool:
    return any(each.pattern.search(url) for each in URL_CREDENTIALS)


class Redactor:
    """Knows this machine's secrets, hosts and home folder as they were when it was made."""

    def __init__(self, secrets: frozenset[str], hosts: tuple[str, ...], home: str) -> None:
        own, wordlike = list[Rule](), list[Rule]()
        for secret in sorted(secrets, key=len, reverse=True):
            # A database password of `password` must not take the word out of every case.
            rules = wordlike if re.fullmatch(r"[a-z]{,11}|\d{,11}", secret) else own
            for form in dict.fromkeys([secret, json.dumps(secret)[1:-1], quote(secret, safe="", errors="replace")]):
                cut_short = rf"|{re.escape(form[:12])}[\w-]*(?=…)" if len(form) > 12 else ""  # as messages quote it
                rules.append(rule((form[:12],), re.escape(form) + cut_short))
        for host in filter(None, map(str.strip, hosts)):
            if host in LOOPBACK_HOSTS:
                continue
            # A host may be named after a model. So one with no dot is hidden in content only as an address,
            # and one that is a plain word is hidden only as an address anywhere.
            own.append(rule((host,), rf"(?<=://){re.escape(host)}(?![\w-])", HOST))
            if not host.isalpha() and len(host) >= 4:
                rules = own if "." in host or ":" in host else wordlike
                rules.append(rule((host,), rf"(?<!\.){WORD_START}{re.escape(host)}(?![\w-])", HOST))
        if len(home) > 1:
            at_home = rule((home,), rf"(?<![./#<]){WORD_START}{re.escape(home)}(?![\w-])", "~")
            # In content, /root names nobody, and any other home keeps the shape of a path.
            wordlike.append(at_home)
            own_in_content = [*own, at_home._replace(replacement="/home/user")] if home != "/root" else own
        else:
            own_in_content = own
        self._rules = {True: own_in_content + IN_CONTENT, False: own + wordlike + IN_LOGS}
        hints = {hint for rules in self._rules.values() for each in rules for hint in each.hints}
        self._any_hint = re.compile("|".join(map(re.escape, sorted(hints))))
        self._short = functools.lru_cache(maxsize=4096)(self._text)  # keys and labels repeat without end

    def text(self, text: str, content: bool = False) -> str:
        return self._short(text, content) if len(text) < 200 else self._text(text, content)

    def _text(self, text: str, content: bool) -> str:
        may_hold_any = len(text) > 1000 or self._any_hint.search(text)  # in a long text, the hints alone are quicker
        for hints, pattern, replacement in self._rules[content] if may_hold_any else ():
            if any(hint in text for hint in hints):
                text = pattern.sub(replacement, text)
        return text

    def pieces(self, pieces: list[str]) -> list[str]:
        """Tokens or deltas, redacted as the one text that they spell. Their number stays the same."""
        pieces = list(pieces)
        if self._text(whole := "".join(pieces), True) == whole:
            return pieces
        for _, pattern, replacement in self._rules[True]:
            starts = [0, *itertools.accumulate(map(len, pieces))]
            for found in reversed(list(pattern.finditer("".join(pieces)))):
                if (new := found.expand(replacement)) != found[0]:
                    first, last = (bisect.bisect_right(starts, at) - 1 for at in (found.start(), found.end() - 1))
                    head = pieces[first][: found.start() - starts[first]]
                    tail = pieces[last][found.end() - starts[last] :]
                    pieces[first : last + 1] = [head + new] + [""] * (last - first)
                    pieces[last] += tail
        return pieces

    def value(self, item: Any, key: str = "", content: bool = False) -> Any:
        """Any JSON value, with every string in it redacted but the identifiers."""
        content = (content or key in _CONTENT_KEYS) and key != "error"
        if key == "headers" and isinstance(item, dict):
            secret = [name for name in item if _SECRET_HEADER.search(name) and "${API_KEY}" not in str(item[name])]
            item = item | {name: item[name] and SECRET for name in secret}
        if isinstance(item, str):
            return self._string(item, key, content)
        if isinstance(item, dict):
            clean = {}
            for name, inner in item.items():
                name = str(name)
                clean[self.text(name, True)] = inner if type(inner) in _TEXTLESS else self.value(inner, name, content)
            if key == "trace":
                self._across_tokens(item, clean)
            return clean
        if not isinstance(item, (list, tuple)):
            return item
        if not content:  # in a command, the flag before a value names it
            flags = [key, *(each if isinstance(each, str) and each.startswith("--") else key for each in item)]
            return [self.value(inner, flag) for flag, inner in zip(flags, item, strict=False)]
        items = [inner if type(inner) in _TEXTLESS else self.value(inner, "", True) for inner in item]
        if key == "deltas":
            self._across_deltas(item, items)
        return items

    def _string(self, text: str, key: str, content: bool) -> str:
        if text.removeprefix("Bearer ") == "${API_KEY}":  # it stands for a key, and is none
            return text
        if text and _is_secret_key(key) and (not content or re.search(RANDOM, text)):
            return SECRET
        if not content and _IDENTIFIER_KEY.fullmatch(key) and _PLAIN_NAME.fullmatch(text):
            return text
        if not content and key == "url" and f"://{HOST}-" in text:  # it has its alias already
            return text
        clean = self.text(text, content)
        if not content and key == "url" and HOST not in text:  # two private deployments must stay apart
            return clean.replace(HOST, f"{HOST}-{digest(text)[:6]}")
        return clean

    def _across_tokens(self, trace: dict[str, Any], clean: dict[str, Any]) -> None:
        for name, tokens in _token_lists(trace).items():
            clean[name] = self.pieces(tokens)
            if clean[name] != tokens:  # these spell it too
                clean |= {"token_ids": [], "drafts": [[] for _ in trace.get("drafts", [])]}

    def _across_deltas(self, deltas: Any, clean: list[Any]) -> None:
        streams: _Streams = {}
        _gather_streams(deltas, clean, (), streams)
        for path, fields in streams.items():
            texts = [text for text, _ in fields]
            if (pieces := self.pieces(texts)) != texts:
                for piece, (_, holder) in zip(pieces, fields, strict=True):
                    holder[path[-1]] = piece


def _token_lists(trace: dict[str, Any]) -> dict[str, list[str]]:
    lists = {name: tokens for name in ("wanted", "written") if isinstance(tokens := trace.get(name), list)}
    return {name: tokens for name, tokens in lists.items() if set(map(type, tokens)) <= {str}}


def _gather_streams(item: Any, clean: Any, path: tuple[str, ...], streams: _Streams) -> None:
    """Files each piece of streamed text, and the part of `clean` that holds it, by its path less list positions."""
    if isinstance(item, list):
        for inner, twin in zip(item, clean, strict=True):
            _gather_streams(inner, twin, path, streams)
    elif isinstance(item, dict):
        for name, inner in item.items():
            if name in _STREAMED_KEYS and isinstance(inner, str):
                streams.setdefault((*path, name), []).append((inner, clean))
            elif isinstance(inner, (dict, list)) and name in clean:
                _gather_streams(inner, clean[name], (*path, name), streams)


@functools.lru_cache(maxsize=1024)
def _is_secret_key(key: str) -> bool:
    return bool(SECRET_KEY.fullmatch(key))


_redactor_for = functools.lru_cache(maxsize=4)(Redactor)


def redactor(further_secrets: frozenset[str] = frozenset()) -> Redactor:
    """For many texts in a row: the environment is read once."""
    values = {os.environ[name].strip() for name in os.environ if _SECRET_VARIABLE.search(name)} | _known_secrets
    secrets = frozenset(value for value in values if len(value) >= _MIN_SECRET_LENGTH and not value.startswith("/"))
    hosts = (*os.environ.get(HIDDEN_HOSTS_VARIABLE, "").split(","), socket.gethostname())
    return _redactor_for(secrets | further_secrets, hosts, str(Path.home()))


def redact(text: str) -> str:
    return redactor().text(text)


def redact_value(value: Any) -> Any:
    return redactor().value(value)


def redacted_json(value: Any, indent: int | None = None) -> str:
    return json.dumps(redact_value(value), indent=indent)


def redact_file(path: Path) -> None:
    if path.exists():
        text = path.read_text(encoding="utf-8", errors="replace")
        if (clean := redact(text)) != text:
            write_atomically(path, clean)
