"""Spells a script for a model, as what the scripted worker is told."""

import functools
import json
from typing import Any

from evalkit.core import UnsupportedError
from evalkit.formats import Call, Case, Line, Turn
from evalkit.models.profile import ModelProfile, load_model
from evalkit.servers.backends.protocol import Server
from evalkit.servers.worker.settings import REQUEST_KEY
from evalkit.sources.turns.spelling import spellings

_ANSWER = Turn(reasoning="Hm.", content="Yes.")
_CALL = Turn(reasoning="Hm.", calls=[Call(name="find", arguments={"city": "Oslo"})])


def worker_instructions(
    case: Case, profile: ModelProfile, script: list[Line], repeat: int = 0, server: Server | None = None
) -> dict[str, Any]:
    """What the scripted worker is told, in `vllm_xargs`."""
    lines = _spelled(script, case, profile, server)
    if case.model != profile.id and any(not isinstance(line, Turn) for line in script):
        _check_same_spelling(case, profile, json.dumps(lines, ensure_ascii=False))
    asked: dict[str, Any] = {"script": lines}
    if case.margin is not None:
        asked["margin"] = case.margin
    if case.after_forced:
        asked["after_forced"] = _spelled(case.after_forced, case, profile, server)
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


def _spelled(script: list[Line], case: Case, profile: ModelProfile, server: Server | None) -> list[Any]:
    lines: list[Any] = []
    for line in script:
        if isinstance(line, Turn):
            lines += spellings(line, case, profile, server)
        elif isinstance(line, str):
            lines.append(line)
        else:
            lines.append([part if isinstance(part, str) else part.model_dump(exclude_none=True) for part in line])
    return lines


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
