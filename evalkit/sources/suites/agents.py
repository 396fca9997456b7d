"""One small task, in the form in which each of four coding agents sends it. The words are all our own."""

import json
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from evalkit.formats import Call, Case, Turn
from evalkit.models.profile import load_model
from evalkit.models.templates.prompt import history_call
from evalkit.models.thinking import Thinking
from evalkit.sources.suites.round_trip import Variant, written_turn
from evalkit.sources.suites.selection import Selection
from evalkit.sources.turns.named import EXAMPLES

Json = dict[str, Any]
_RULES = "You work in a repository. Read a file before you change it, and keep each change small.\n" * 8
_PLACE = "<context>The working folder is /repo, and the shell is bash.</context>"
_TASK, _FOLLOW_UP = "Make the timeout 30 seconds.", "Is anything else left?"
_FILE = "".join(f"{line}\tsetting_{line} = {line * 7}\n" for line in range(1, 50))
_CODE = 'def timeout() -> int:\n    """In seconds."""\n    return 30 if 1 < 2 else 0\n'
_TEXT, _CACHED = {"type": "string"}, 0.8
_TOOLS: dict[str, Json] = {
    "shell": {"command": _TEXT, "timeout": {"type": "integer", "exclusiveMinimum": 0, "maximum": 2**53 - 1}},
    "write": {"path": _TEXT, "content": _TEXT},
    "plan": {"steps": {"type": "array", "items": _TEXT}},
}
_WAIVED = {"usage": "Several parsers miscount reasoning in every reply, and an agent works all the same."}


class Round(NamedTuple):
    turn: Turn
    answer: str  # the tool's result, or the user's next words
    call_id: str = ""


_ROUNDS = (
    Round(Turn(calls=[Call(name="shell", arguments={"command": "cat -n settings.py", "timeout": 5000})]), _FILE),
    Round(Turn(calls=[Call(name="write", arguments={"path": "settings.py", "content": _CODE})]), "It is written."),
    Round(Turn(calls=[Call(name="plan", arguments={"steps": ["Run the tests"]})]), "It is noted."),
    Round(Turn(content="The timeout is now 30 seconds."), _FOLLOW_UP),
    Round(Turn(content="No, that was all."), ""),
)


def _function(name: str, schema_key: str = "parameters") -> Json:
    schema: Json = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "type": "object",
        "properties": _TOOLS[name],
    }
    schema |= {"required": list(_TOOLS[name])[:1], "additionalProperties": False}
    return {"name": name, "description": f"The {name} tool.", schema_key: schema}


def _parts(*texts: str, kind: str = "text") -> list[Json]:
    return [{"type": kind, "text": text} for text in texts]


def _chat(rounds: list[Round], question: Any, result: Callable[[str], Any], reasoning_keys: tuple[str, ...]) -> Json:
    messages: list[Json] = [{"role": "system", "content": _RULES}, {"role": "user", "content": question}]
    for turn, answer, id_ in rounds:
        own: Json = {"role": "assistant", "content": turn.content or ""}
        own |= dict.fromkeys(reasoning_keys, turn.reasoning) if turn.reasoning else {}
        for call in turn.calls:
            function = {"name": call.name, "arguments": json.dumps(call.arguments, separators=(",", ":"))}
            own["tool_calls"] = [{"id": id_, "type": "function", "function": function}]
        reply = {"role": "tool", "tool_call_id": id_, "content": result(answer)}
        messages += [own, reply if turn.calls else {"role": "user", "content": answer}]
    return {"messages": messages, "tools": [{"type": "function", "function": _function(name)} for name in _TOOLS]}


def _opencode(rounds: list[Round]) -> Json:
    return _chat(rounds, _TASK, str, ("reasoning_content",)) | {"tool_choice": "auto", "max_tokens": 32000}


def _qwen_code(rounds: list[Round]) -> Json:
    return _chat(rounds, _parts(_PLACE, _TASK), _parts, ("reasoning_content", "reasoning")) | {"max_tokens": 64000}


def _codex(rounds: list[Round]) -> Json:
    def message(role: str, *texts: str) -> Json:
        kind = "output_text" if role == "assistant" else "input_text"
        return {"type": "message", "role": role, "content": _parts(*texts, kind=kind)}

    items = [message("developer", _RULES), message("developer", "Ask before you delete.", "You may write in /repo.")]
    items += [message("user", _PLACE), message("user", _TASK)]
    for number, (turn, answer, id_) in enumerate(rounds):
        thought: Json = {"type": "reasoning", "id": f"rs_{number}", "summary": [], "encrypted_content": None}
        items += [thought | {"content": _parts(turn.reasoning, kind="reasoning_text")}] if turn.reasoning else []
        for call in turn.calls:
            own = {"type": "function_call", "call_id": id_, "name": call.name, "arguments": json.dumps(call.arguments)}
            items += [own | ({"namespace": _NAMESPACE} if call.name == "plan" else {})]
            items += [{"type": "function_call_output", "call_id": id_, "output": answer}]
        said = message("assistant", turn.content or "") | {"id": f"msg_{number}"}
        items += [] if turn.calls else [said, message("user", answer)]
    shell, write, plan = ({"type": "function", "strict": False} | _function(name) for name in _TOOLS)
    tools = [shell, write, {"type": "namespace", "name": _NAMESPACE, "description": "For plans.", "tools": [plan]}]
    settings = {"tool_choice": "auto", "parallel_tool_calls": True, "reasoning": {"summary": "auto"}, "store": False}
    return {"input": items, "tools": tools, "include": ["reasoning.encrypted_content"]} | settings


def _claude_code(rounds: list[Round], reminds: bool = False) -> Json:
    mark = {"cache_control": {"type": "ephemeral"}}
    messages: list[Json] = [{"role": "user", "content": _parts(_TASK)}, {"role": "system", "content": _PLACE}]
    for number, (turn, answer, id_) in enumerate(rounds, start=1):
        blocks: list[Json] = [{"type": "thinking", "thinking": turn.reasoning, "signature": "0"}] * bool(turn.reasoning)
        blocks += [{"type": "tool_use", "id": id_, "name": c.name, "input": c.arguments} for c in turn.calls]
        result = {"type": "tool_result", "tool_use_id": id_, "content": answer, "is_error": False}
        reply = (result if turn.calls else _parts(answer)[0]) | (mark if number == len(rounds) else {})
        messages += [{"role": "assistant", "content": blocks + _parts(*filter(None, [turn.content]))}]
        messages += [{"role": "user", "content": [reply]}]
        messages += [{"role": "system", "content": f"That was round {number} of at most fifty."}] * reminds
    return {
        "system": [*_parts("x-anthropic-billing-header: version=1"), _parts(_RULES)[0] | mark],
        "messages": messages,
        "tools": [_function(name, "input_schema") for name in _TOOLS],
        "max_tokens": 32000,
        "thinking": {"type": "adaptive"},
        "output_config": {"effort": "high"},
        "context_management": {"edits": []},
    }


_NAMESPACE = "goals"
_AGENTS: dict[str, tuple[str, str, Callable[[list[Round]], Json]]] = {
    "codex": ("Codex", "responses", _codex),
    "claude-code": ("Claude Code", "messages", _claude_code),
    "claude-code-reminders": (
        "Claude Code, with a reminder after each round,",
        "messages",
        lambda r: _claude_code(r, True),
    ),
    "opencode": ("opencode", "chat", _opencode),
    "qwen-code": ("Qwen Code", "chat", _qwen_code),
}


def cases(selection: Selection) -> Iterator[Case]:
    """An agent sends no settings for the template, so the model thinks only if it does so by default.

    Claude Code asks for thinking, which only later releases pass to the template. It gets the switch, so that all do.
    """
    profile = load_model(selection.model)
    thinking = Thinking.of(profile)
    for id_, name in selection.sample((f"agent-{name}", name) for name in selection.parts_among(list(_AGENTS))):
        title, endpoint, request = _AGENTS[name]
        is_switched = thinking.is_off_by_default and thinking.has_parser and endpoint == "messages"
        settings = thinking.switch.on if thinking.switch and is_switched else {}
        thinks = settings or not thinking.is_off_by_default
        thought = written_turn(profile, Variant(EXAMPLES["answer"], settings))[0].reasoning if thinks else None
        rounds = [
            Round(
                turn.model_copy(update={"reasoning": thought}),
                answer,
                "".join(history_call(call, profile.call_id, number)["id"] for call in turn.calls),
            )
            for number, (turn, answer, _) in enumerate(_ROUNDS)
        ]
        steps: list[Json] = []
        for number, (turn, _, _) in enumerate(rounds):
            calls = [_as_named(call, name) for call in turn.calls]
            expect: Json = {"content": turn.content, "tool_calls": [call.model_dump() for call in calls]}
            # At a user's next words, many templates drop the earlier reasoning on purpose. That is shown, not judged.
            expect |= {"cached": _CACHED} if number and rounds[number - 1].turn.calls else {}
            steps.append(
                {
                    "request": request(rounds[:number]) | ({"chat_template_kwargs": settings} if settings else {}),
                    "script": [turn.model_copy(update={"calls": calls})],
                    "expect": expect,
                }
            )
        keys = {
            "endpoint": endpoint,
            "steps": steps,
            "waive": _WAIVED,
            "tags": {"suite": selection.suite, "part": name},
        }
        yield Case.model_validate(
            {"id": id_, "title": f"{title} works, and hits the cache", "model": selection.model} | keys
        )


def _as_named(call: Call, agent: str) -> Call:
    return call.model_copy(update={"name": f"{_NAMESPACE}__plan"}) if (agent, call.name) == ("codex", "plan") else call
