"""Makes a case of a logged request: its reply becomes the script and the expectation."""

import contextlib
import functools
import json
from collections.abc import Iterable, Iterator
from typing import Any

import pydantic_core

from evalkit.core import InputError, UnsupportedError
from evalkit.core.paths import digest
from evalkit.formats import FROM_LOG, MAX_DEPTH, Call, Case, Turn, check_shape, validated
from evalkit.models.profile import load_model
from evalkit.protocol.endpoints import Demands, Reply, ToolCall, parsed_or_text, written_name
from evalkit.protocol.validation.judge import Judge, UnjudgedError
from evalkit.sources.suites.selection import safe_id
from evalkit.sources.traffic.entries import Logged
from evalkit.sources.turns.improvising import REASONING, answer_to, improvised_script, ways_to_write

WRONG_AS_LOGGED = "logged_reply"  # a tag that says what was wrong with the reply already
_MARKUP_TOKENS = 256


class CaseMaker:
    """Gives every case an id of its own. Close it after use."""

    def __init__(self, model: str, taken: Iterable[str] = ()) -> None:
        self.model, self.profile, self.judge = model, load_model(model), Judge()
        self._contents = dict.fromkeys(taken, "")
        options, spelling = self.profile.options, self.profile.spelling or ""
        self.reasons = bool(options.get("reasoning-parser") or self.profile.detect_parsers or "reasoning" in spelling)

    def close(self) -> None:
        self.judge.close()

    def cases(self, logged: Logged) -> list[Case]:
        """One for each choice that differs. Raises InputError if the request or its reply cannot be a case."""
        try:
            check_shape(logged.request)
            scripted = [self._from_reply(logged, reply) for reply in logged.replies]
            check_shape([keys["expect"] for keys in scripted])
        except RecursionError:
            raise InputError(f"{logged.place}: nested deeper than the limit of {MAX_DEPTH}") from None
        except ValueError as error:
            raise InputError(f"{logged.place}: {error}") from None
        if logged.text is not None:
            cut = {"cut_after": logged.text} if logged.is_cut and logged.text else {}
            scripted = [(scripted or [{}])[0] | {"script": [logged.text]} | cut]
        unanswered: dict[str, Any] = {"improvise": True}
        if logged.was_refused:
            unanswered["waive"] = {"status": f"the log has status {logged.status} for this request"}
        made = [self._case(logged, keys) for keys in scripted or [unanswered]]
        return list({case.id: case for case in made}.values())

    def _case(self, logged: Logged, keys: dict[str, Any]) -> Case:
        """Ids never come from the line number, so that runs still pair up after an edit."""
        content = digest([logged.endpoint, logged.request, *([keys] if "script" in keys else [])])
        id_ = f"request-{content}" if logged.own_id is None else safe_id(str(logged.own_id))
        if self._contents.setdefault(id_, content) != content:
            id_ = f"{id_}-{content}"
        own = {"id": id_, "model": self.model, "endpoint": logged.endpoint, "request": logged.request}
        own |= {
            "notes": " ".join(f"The log lacks {what}." for what in logged.lacks),
            "tags": FROM_LOG | keys.get("tags", {}),
        }
        case = validated(Case, keys | own, logged.place)
        return with_room(case) if case.script else case

    def _from_reply(self, logged: Logged, reply: Reply) -> dict[str, Any]:
        demands, is_cut = logged.api.demands(logged.request), reply.finish_reason == "length"
        content = reply.content or ""
        if logged.request.get("echo"):
            content = content.removeprefix("".join(each.text for each in logged.api.said(logged.request)[-1:]))
        # The stop text is written too, or the server would have nothing to find.
        ending = reply.stop_text if reply.stop_text in demands.stops and reply.stop_text not in content else ""
        calls = [_call(call, is_cut and call is reply.tool_calls[-1]) for call in reply.tool_calls]
        reasoning = reply.reasoning if self.reasons and demands.thinking else None
        is_hidden = logged.request.get("include_reasoning") is False and self.reasons
        turn = Turn(reasoning=reasoning or (REASONING if is_hidden else None), content=content + (ending or "") or None)
        turn = turn.model_copy(update={"calls": calls})
        keys: dict[str, Any] = {"script": ways_to_write(turn, demands, logged.api.is_raw), "expect": {}}
        if is_cut and (last := _last_text(turn)):
            keys["cut_after"] = last
        has_budget = logged.request.get("thinking_token_budget") is not None  # and our tokens are not the model's
        if reasoning and not is_hidden and not has_budget:
            keys["expect"]["reasoning"] = reasoning
        marker = next((each for each in self.profile.markers if each in content and not logged.api.is_raw), None)
        if marker and marker == self.profile.reasoning_end and not self.reasons:
            return {"script": [content], "expect": {}, "waive": {"markers": "the server has no reasoning parser"}}
        # What was wrong in the log is not expected again, or a build that mends it would fail.
        if wrong := ("holds a marker" if marker else next(self._misfits(reply, content, demands, is_cut), "")):
            if demands.constraint:
                valid = turn.model_copy(update={"content": answer_to(demands, self.judge), "calls": []})
                keys["script"] += ways_to_write(valid, demands, logged.api.is_raw)
            return keys | {"tags": {WRONG_AS_LOGGED: wrong}}
        if not (calls and (is_cut or demands.tool_choice in ("required", "named"))):
            value = parsed_or_text(content) if demands.constraint and demands.constraint.kind == "json" else ()
            keys["expect"]["content"] = reply.content if isinstance(value, tuple) or is_cut else {"json": value}
        if not logged.api.is_raw and not (calls and is_cut):
            pairs = zip(reply.tool_calls, calls, strict=True)
            keys["expect"]["tool_calls"] = [{"name": sent.name, "arguments": call.arguments} for sent, call in pairs]
        return keys

    def scripted(self, case: Case) -> Case:
        """With a script made up now if it has none, so that its token limit can make room for it."""
        with contextlib.suppress(UnsupportedError):  # the run says the same
            return case if case.script else with_room(case.replace(script=improvised_script(case, self.judge)))
        return case

    def _misfits(self, reply: Reply, content: str, demands: Demands, is_cut: bool) -> Iterator[str]:
        with contextlib.suppress(UnjudgedError):
            for call in reply.tool_calls[: -1 if is_cut else None]:
                tool = demands.tools.get(written_name(call.namespace, call.name))
                if not tool or (tool.input and self.judge.problem("json", tool.input.value, call.arguments or "{}")):
                    yield "has a call that does not fit the tools"
            for wanted in demands.constraints if content.strip() and not reply.stop_text else []:
                if wanted.kind != "structural_tag" and self.judge.problem(wanted.kind, wanted.value, content, is_cut):
                    yield "breaks its constraint"
        if demands.tool_choice in ("required", "named") and not reply.tool_calls and not is_cut:
            yield "lacks the call that was demanded"


def with_room(case: Case) -> Case:
    """A stand-in tokenizer may take a token for each byte, and the limit must not cut what the model had room for."""
    limit, lines = case.api.demands(case.request).max_tokens, case.model_dump(mode="json")["script"]
    needed = max(len(json.dumps(line, ensure_ascii=False).encode(errors="replace")) for line in lines)
    needed = needed if case.api.is_raw else 2 * needed + _MARKUP_TOKENS
    if (limit is None and not case.api.is_raw) or (limit is not None and not 0 < limit < needed):
        return case
    if case.endpoint in ("chat", "responses") and _has_a_context(case.model):  # a higher limit might not fit it
        unlimited = {key: value for key, value in case.request.items() if key not in case.api.limit_keys}
        return case.model_copy(update={"request": unlimited})
    return case.model_copy(update={"request": case.api.with_limit(case.request, needed)})


@functools.lru_cache(maxsize=8)
def _has_a_context(model: str) -> bool:
    return bool(load_model(model).context)


def _call(call: ToolCall, is_cut: bool) -> Call:
    arguments = parsed_or_text(call.arguments or "{}")
    if is_cut and isinstance(arguments, tuple):
        with contextlib.suppress(ValueError):
            arguments = pydantic_core.from_json(call.arguments, allow_partial="trailing-strings")
    if not isinstance(arguments, dict):
        raise ValueError(
            "a logged call's arguments are no JSON object, so only `raw_text` can say what the model wrote"
        )
    return Call(name=written_name(call.namespace, call.name), arguments=arguments)


def _last_text(turn: Turn) -> str:
    if not turn.calls:
        return (turn.content or "").strip() or (turn.reasoning or "").strip()
    value: Any = turn.calls[-1].arguments
    while isinstance(value, dict | list) and value:
        value = list(value.values() if isinstance(value, dict) else value)[-1]
    return str(value).strip() if value not in ({}, [], "") else turn.calls[-1].name
