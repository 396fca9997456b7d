"""A user's own traffic: JSON Lines of request bodies, or a batch file of OpenAI's or Anthropic's."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from evalkit.core import InputError
from evalkit.endpoints import ENDPOINTS
from evalkit.formats import SET_BY_EVALKIT, Case, read_json_lines, validated
from evalkit.paths import digest
from evalkit.progress import say
from evalkit.suites.selection import Selection, safe_id

SUFFIXES = (".jsonl", ".ndjson")
# The longest first, since a chat path ends in /completions too.
_ENDPOINT_OF_PATH = {each.path: each.name for each in sorted(ENDPOINTS.values(), key=lambda each: -len(each.path))}
_ENDPOINT_OF_KEY = {each.prompt_key: each.name for each in reversed(ENDPOINTS.values())}  # chat wins `messages`


def cases(path: Path, selection: Selection) -> list[Case]:
    tags = {"suite": selection.suite}
    found = [
        validated(Case, case | {"id": id_, "model": selection.model, "improvise": True, "tags": tags}, place)
        for id_, (place, case) in selection.sample(_requests(path))
    ]
    if not found:
        raise InputError(f"{path}: holds no chat, completions, responses or messages request")
    return found


def _requests(path: Path) -> Iterator[tuple[str, tuple[str, dict[str, Any]]]]:
    """Ids come from `custom_id` or the body, never the line number, so that runs still pair up after an edit."""
    seen: dict[str, str] = {}
    skipped: Counter[str] = Counter()
    for number, line in read_json_lines(path):
        place = f"{path}, line {number}"
        body = line.get("body", line.get("params", line)) if isinstance(line, dict) else None
        if not isinstance(body, dict):
            raise InputError(f"{place}: expected a request body, or a batch line whose `body` is one")
        endpoint = _endpoint(line, body, place)
        if endpoint is None:
            skipped[f"for {urlsplit(str(line['url'])).path}"] += 1
            continue
        request = {key: value for key, value in body.items() if key not in (*SET_BY_EVALKIT, "custom_id")}
        content = digest([endpoint, request])
        id_ = f"request-{content}" if line.get("custom_id") in (None, "") else safe_id(str(line["custom_id"]))
        if id_ not in seen:
            seen[id_] = content
            yield id_, (place, {"title": f"{path.name}, line {number}", "endpoint": endpoint, "request": request})
        elif seen[id_] == content:
            skipped["that repeat an earlier one"] += 1
        else:
            raise InputError(f"{place}: custom_id: another request already has {line['custom_id']!r}")
    for why, count in skipped.items():
        say(f"{path}: left out {count:,} of the requests, those {why}")


def _endpoint(line: dict[str, Any], body: dict[str, Any], place: str) -> str | None:
    """None for an endpoint that evalkit does not judge, such as embeddings."""
    if line.get("url"):
        route = "/" + urlsplit(str(line["url"])).path.rstrip("/")
        return next((endpoint for end, endpoint in _ENDPOINT_OF_PATH.items() if route.endswith(end)), None)
    tools = body.get("tools")
    has_anthropic_tools = isinstance(tools, list) and any(isinstance(t, dict) and "input_schema" in t for t in tools)
    if "params" in line or "system" in body or has_anthropic_tools:
        return "messages"
    for key, endpoint in _ENDPOINT_OF_KEY.items():
        if key in body:
            return endpoint
    raise InputError(f"{place}: not a request: it has none of the keys {', '.join(_ENDPOINT_OF_KEY)}")
