"""Spells a script for a model, as what the scripted worker is told."""

import functools
import json
import re
from typing import Any

from evalkit.core import UnsupportedError
from evalkit.formats import Call, Case, Line, Turn
from evalkit.models.profile import ModelProfile, load_model
from evalkit.servers.backends.protocol import Server
from evalkit.servers.worker.settings import REQUEST_KEY, line_key
from evalkit.sources.turns.spelling import spellings

_ANSWER = Turn(reasoning="Hm.", content="Yes.")
_CALL = Turn(reasoning="Hm.", calls=[Call(name="find", arguments={"city": "Oslo"})])


def worker_instructions(
    case: Case, profile: ModelProfile, script: list[Line], repeat: int = 0, server: Server | None = None
) -> dict[str, Any]:
    """What the scripted worker is told, in `vllm_xargs`."""
    rigid: dict[str, list[list[int]]] = {}
    lines = _spelled(script, case, profile, server, rigid)
    if case.model != profile.id and any(not isinstance(line, Turn) for line in script):
        _check_same_spelling(case, profile, json.dumps(lines, ensure_ascii=False))
    asked: dict[str, Any] = {"script": lines} | ({"rigid": rigid} if rigid and not case.schema_test else {})
    if case.margin is not None:
        asked["margin"] = case.margin
    if case.after_forced:
        asked["after_forced"] = _spelled(case.after_forced, case, profile, server, rigid)
    elif (end := profile.reasoning_end) and case.request.get("thinking_token_budget") is not None:
        asked["after_forced"] = [line.partition(end)[2] for line in lines if isinstance(line, str) and end in line]
    if case.drafts.accuracy < 1 or case.drafts.place:
        drafts: dict[str, Any] = case.drafts.model_dump(exclude_none=True) | {"seed": f"{case.drafts.seed}/{repeat}"}
        if case.drafts.place and case.drafts.place.token == "reasoning_end":
            if not profile.reasoning_end:
                raise UnsupportedError(f"the model profile {profile.id} has no end of reasoning to place")
            drafts["place"]["text"] = profile.reasoning_end
        asked["drafts"] = drafts
    return asked


def _spelled(
    script: list[Line], case: Case, profile: ModelProfile, server: Server | None, rigid: dict[str, list[list[int]]]
) -> list[Any]:
    lines: list[Any] = []
    for line in script:
        if isinstance(line, Turn):
            lines += (texts := spellings(line, case, profile, server))
            rigid |= {line_key(text): spans for text in texts if (spans := _own_stretches(line, text)) is not None}
        elif isinstance(line, str):
            lines.append(line)
            rigid |= {line_key(line): _between_markers(line, profile)} if case.bends else {}
        else:
            lines.append([part if isinstance(part, str) else part.model_dump(exclude_none=True) for part in line])
    return lines


def _between_markers(text: str, profile: ModelProfile) -> list[list[int]]:
    """All of a raw line but the white space at its ends, around the end of reasoning, and outside a call."""
    data = text.encode(errors="replace")
    end, opener, closer = (
        re.escape((each or "\0").encode()) for each in (profile.reasoning_end, profile.call_start, profile.call_end)
    )
    gaps = re.finditer(rb"\A\s*|\s*\Z|\s*(?=%b|%b)|(?<=%b)\s*|(?<=%b)\s*" % (end, opener, end, closer), data)
    edges = [at for gap in gaps for at in gap.span()][1:-1]
    return [[start, stop] for start, stop in zip(edges[::2], edges[1::2], strict=True) if start < stop]


def _own_stretches(turn: Turn, text: str) -> list[list[int]] | None:
    """Where the turn's own texts, keys and values lie in its spelling. None if one with white space is not found."""
    data, spans = text.encode(errors="replace"), list[list[int]]()
    pending: list[Any] = [turn.reasoning, turn.content, *([call.name, call.arguments] for call in turn.calls)]
    for value in pending:
        pending += [*value, *value.values()] if isinstance(value, dict) else value if isinstance(value, list) else []
        if isinstance(value, str | int | float) and (own := str(value)):
            forms = {
                own,
                own.strip(),
                json.dumps(own)[1:-1],
                json.dumps(own, ensure_ascii=False)[1:-1],
                repr(own)[1:-1],
            }
            patterns = (
                re.escape(form.encode(errors="replace")) for form in sorted(filter(None, forms), key=len, reverse=True)
            )
            found = [list(each.span()) for each in re.finditer(b"|".join(patterns), data)]
            if not found and isinstance(value, str) and value is not turn.reasoning and re.search(r"\s", own):
                return None
            spans += found
    merged: list[list[int]] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], end)
        else:
            merged.append([start, end])
    return merged


@functools.lru_cache(maxsize=32)
def _written_for(model: str) -> ModelProfile:
    return load_model(model)


def _check_same_spelling(case: Case, profile: ModelProfile, text: str) -> None:
    """Another family's markers would fail every check, through no fault of the server's."""
    own = _written_for(case.model)
    shared = [profile.reasoning_end] if own.reasoning_end == profile.reasoning_end else []
    foreign = any(marker in text for marker in own.markers if marker not in shared)
    unclosed = not case.api.is_raw and not shared
    if own.family == profile.family:
        return
    if profile.spelling is None:  # a real template has no family, but can be held against the case's own profile
        turns = [*([] if case.api.is_raw else [_ANSWER]), *([_CALL] if foreign else [])]
        differs = not all(_layout(own, turn) == _layout(profile, turn) for turn in turns)
    else:
        differs = foreign or unclosed
    if differs:
        raise UnsupportedError(f"the script is spelled for {own.family}, not for {profile.family}")


def _layout(profile: ModelProfile, turn: Turn) -> str:
    """How a profile writes a turn, apart from white space and the token that ends it."""
    text = profile.spell(turn)
    for token in profile.stop_tokens() if profile.spelling is None or profile.stand_in else []:
        text = text.removesuffix(token)
    return "".join(text.split())


def with_instructions(request: dict[str, Any], instructions: dict[str, Any]) -> dict[str, Any]:
    text = json.dumps(instructions, ensure_ascii=False)
    return request | {"vllm_xargs": (request.get("vllm_xargs") or {}) | {REQUEST_KEY: text}}
