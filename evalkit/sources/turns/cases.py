"""Makes a case of an example. The turn is chosen first and then spelled, so the right reply is known."""

import contextlib
import json
from typing import Any

from evalkit.formats import Call, Case, Turn
from evalkit.models.templates.prompt import function_tool
from evalkit.sources.turns import slips
from evalkit.sources.turns.abilities import AmbiguousError
from evalkit.sources.turns.arguments import Arguments
from evalkit.sources.turns.histories import TIME_TOOL, has_earlier_call, messages_of
from evalkit.sources.turns.improvising import bare_calls
from evalkit.sources.turns.replies import calls_of, timing_of, turns_of
from evalkit.sources.turns.translation import TRANSLATIONS
from evalkit.sources.turns.twists import ARGUMENT_GROUPS, DRAFT_TOKENS, Example, Group, Repertoire, Twist

_ROOMY_LIMIT = 4096
_ZONE = {
    "type": "object",
    "properties": {"zone": {"type": "string", "description": "Which one."}},
    "required": ["zone"],
}
_TEXT_CONSTRAINTS = {"choice": ["sunny", "rainy"], "regex": "(sunn|rain)y", "grammar": 'root ::= "sunny" | "rainy"'}
_LATER_ANSWER = "Take a coat."
_OTHER_CALL = Call(name=TIME_TOOL, arguments={"zone": "CET"})
_CUTS = {"limit", "late-limit", "reasoning-limit", "stop"}
_MAY_REFUSE = {"status": "The server may refuse this request, if it lives."}
_NO_EFFORT: dict[str, dict[str, Any]] = {
    "chat": {"reasoning_effort": "none"},
    "responses": {"reasoning": {"effort": "none"}},
    "messages": {"thinking": {"type": "disabled"}},
}
_NULLABLE_FIELDS = {
    "chat": ("parallel_tool_calls", "stop", "n", "seed", "response_format"),
    "responses": ("parallel_tool_calls", "instructions", "previous_response_id", "metadata"),
}
# The keys of a chat request that each other endpoint has no word for.
_LACKS = {
    "responses": {"stop", "n", "logprobs", "min_tokens", "bad_words"},
    "messages": {"structured_outputs", "include_reasoning", "n", "logprobs", "min_tokens", "bad_words", "seed"},
    "completions": {"tools", "chat_template_kwargs", "include_reasoning", "logprobs"},
}


def case_of(example: Example, repertoire: Repertoire, model: str) -> Case | None:
    """None if the family cannot spell the example without ambiguity. A twist that does not fit has no effect."""
    try:
        return _Draft(example, repertoire).case(model)
    except AmbiguousError:
        return None


class _Draft:
    """Writes a chat request, which is translated last."""

    def __init__(self, example: Example, repertoire: Repertoire) -> None:
        self._example, self._repertoire, self._can = example, repertoire, repertoire.abilities
        self._chosen = chosen = {twist.kind: twist.value for twist in example}
        self._endpoint = next((twist.kind for twist in self._twists("endpoint")), "chat")
        self._forced = "call" in chosen and bool({"required", "named"} & chosen.keys())
        self._constrained = self._forced or (
            "call" not in chosen and bool({"json-answer", "text-constraint"} & chosen.keys())
        )
        self._slip = next(iter(self._twists("slip")), None) if "call" in chosen and not self._forced else None
        self._request = self._plain_request()

    def _plain_request(self) -> dict[str, Any]:
        chosen, thinking = self._chosen, self._can.thinking
        settings = {} if self._endpoint == "completions" else thinking.usual_settings
        if thinking.switch and {"thinking-off", "thinking-on", "no-effort"} & chosen.keys():
            settings = thinking.switch.on if "thinking-on" in chosen else thinking.switch.off
        keys = {
            "messages": messages_of(chosen, self._can.profile.call_id),
            "max_tokens": chosen.get("limit", _ROOMY_LIMIT),
            "chat_template_kwargs": settings or None,
            "include_reasoning": False if "hidden-reasoning" in chosen else None,
            "n": chosen.get("choices"),
            "stop": [chosen[kind] for kind in ("stop", "unmet-stop") if kind in chosen] or None,
            "structured_outputs": chosen.get("odd-field"),
        }
        return {**{key: value for key, value in keys.items() if value is not None}, **chosen.get("sampling", {})}

    def case(self, model: str) -> Case:
        chosen, is_raw = self._chosen, self._endpoint == "completions"
        self._thinks = not is_raw and self._can.may_think(self._request.get("chat_template_kwargs", {}))
        is_silent = {"empty-reasoning", "no-reasoning-block"} & chosen.keys()
        reasoning = "Let me see." if self._thinks else None
        turns, right = self._calling(reasoning) if "call" in chosen else self._answering(reasoning)
        texts = [text for text in (right.reasoning, right.content) if text is not None]
        if any(self._can.holds_marker(text) or not text.strip() for text in texts):
            raise AmbiguousError
        if _LACKS.get(self._endpoint, set()) & self._request.keys():
            raise AmbiguousError
        script = [turn.content or "" for turn in turns] if is_raw else self._script(turns)
        has_block = (self._can.profile.reasoning_end or "") in script[0]
        if self._thinks and is_silent and has_block == ("no-reasoning-block" in chosen):
            raise AmbiguousError  # the family spells the other of the two
        document = {
            "id": "example",
            "model": model,
            "endpoint": self._endpoint,
            "request": self._as_sent(),
            "script": script,
            "expect": self._expect(right, script[0]),
            **timing_of(self._example),
            "options": self._options(),
            "waive": self._waived(),
        }
        if "late-limit" in chosen:
            document["cut_after"] = script[0][: len(script[0]) - chosen["late-limit"]][-24:] or None
        if "drafts" in chosen:
            document |= {"spec": DRAFT_TOKENS, "drafts": self._drafts(script[0])}
        return Case.model_validate(document | {"steps": self._steps(document)})

    def _as_sent(self) -> dict[str, Any]:
        request = TRANSLATIONS[self._endpoint](self._request)
        if "no-effort" in self._chosen:
            request = {key: value for key, value in request.items() if key != "chat_template_kwargs"}
            request |= _NO_EFFORT[self._endpoint]
        nulls = _NULLABLE_FIELDS.get(self._endpoint, ()) if "null-fields" in self._chosen else ()
        return request | dict.fromkeys(key for key in nulls if key not in request)

    def _twists(self, *groups: Group) -> list[Twist]:
        return [twist for twist in self._example if self._repertoire.group_of(twist) in groups]

    def _expect(self, right: Turn, written: str) -> dict[str, Any]:
        """A turn that may be cut, or that has no right reading, gets the standing checks and the other oracles."""
        calls = {"tool_calls": [call.model_dump() for call in right.calls]}
        if self._chosen.keys() & {*_CUTS, "odd-field"} or self._chosen.get("unmet-stop", "\0") in written:
            return {}
        if self._slip:
            return calls if self._slip.kind in slips.KEEP_THEIR_CALLS else {}
        is_shown = right.reasoning and right.reasoning.strip() in written and "hidden-reasoning" not in self._chosen
        if right.content and right.content.strip() not in written and not self._constrained:
            raise AmbiguousError
        return {"reasoning": right.reasoning if is_shown else None, "content": right.content} | calls

    def _calling(self, reasoning: str | None) -> tuple[list[Turn], Turn]:
        """The model's turns in order of liking, and the right one."""
        chosen = self._chosen
        has_none = {"no-arguments", "no-parameters"} & chosen.keys()
        arguments = Arguments() if has_none else Arguments.of(self._twists(*ARGUMENT_GROUPS), self._can)
        if not self._can.shows_types:
            arguments.check_types_can_be_told()
        call = Call(name=chosen.get("tool-name", "get_weather"), arguments=arguments.values)
        calls = [call] if "named" in chosen else calls_of(self._example, call, _OTHER_CALL, Call(name="get_date"))
        schemas = {call.name: None if "no-parameters" in chosen else arguments.schema}
        others = {each.name for each in calls[:] if each is not call} | (
            {TIME_TOOL} if has_earlier_call(chosen) else set()
        )
        self._offer(schemas | {name: _ZONE if name == TIME_TOOL else Arguments().schema for name in sorted(others)})
        if "single-call" in chosen:
            self._request["parallel_tool_calls"] = False
        if self._slip and self._slip.kind == "call-under-none":
            self._request["tool_choice"] = "none"
        *rather, right = turns_of(self._example, Turn(reasoning=reasoning, calls=calls), is_bound=self._forced)
        if not self._forced:
            return [*rather, right], right
        named = "named" in chosen
        self._request["tool_choice"] = {"type": "function", "function": {"name": call.name}} if named else "required"
        bare = Turn(reasoning=right.reasoning, content=bare_calls(right.calls, named))
        return [*rather, right, bare], right

    def _answering(self, reasoning: str | None) -> tuple[list[Turn], Turn]:
        """Under a constraint the model first tries an answer that breaks it."""
        chosen, request = self._chosen, self._request
        if form := chosen.get("json-answer"):
            arguments = Arguments.of(self._twists(*ARGUMENT_GROUPS), self._can)
            answer = json.dumps(arguments.values, ensure_ascii=False)
            if form == "json":
                request["structured_outputs"] = {"json": arguments.schema}
            else:
                schema = {"json_schema": {"name": "answer", "schema": arguments.schema}}
                request["response_format"] = {"type": form} | (schema if form == "json_schema" else {})
        elif form := chosen.get("text-constraint"):
            answer = "sunny"
            request["structured_outputs"] = {form: _TEXT_CONSTRAINTS[form]}
        else:
            answer = "It is sunny."
        needs_tools = has_earlier_call(chosen) or (self._constrained and "call-for-answer" in chosen)
        if choice := chosen.get("tools-offered", needs_tools and "auto"):
            self._offer({TIME_TOOL: _ZONE})
            request["tool_choice"] = choice
        usual, other = Turn(reasoning=reasoning, content=answer), _OTHER_CALL if choice == "auto" else None
        turns = turns_of((*self._example, Twist("reluctant")), usual, is_bound=self._constrained, other=other)
        opens_as_call = (turns[-1].content or "").lstrip()[:1] == self._can.call_opening
        if choice == "auto" and opens_as_call and not self._can.marks_calls:
            raise AmbiguousError
        return turns, turns[-1]

    def _offer(self, schemas: dict[str, Any]) -> None:
        strict = {"strict": True} if "strict" in self._chosen else {}
        closed = {"additionalProperties": False} if strict or self._forced else {}
        self._request["tools"] = []
        for name, schema in schemas.items():
            tool = function_tool(name, schema and schema | closed, "Look it up.")
            tool["function"] = {k: v for k, v in tool["function"].items() if schema or k != "parameters"} | strict
            self._request["tools"].append(tool)

    def _script(self, turns: list[Turn]) -> list[str]:
        """Under a grammar the model needs other ways to write the same turn, since the usual one may be forbidden."""
        has_grammar = self._constrained or bool({"strict", "single-call"} & self._chosen.keys())
        ways = [self._spelled(turn, has_grammar) for turn in turns]
        if has_grammar and "hidden-reasoning" in self._chosen:  # the grammar may start at once, with no room to think
            ways += [self._spelled(turn.model_copy(update={"layout": "answer-only"}), True) for turn in turns]
        lines = [way[0] for way in ways] + [line for way in ways for line in way[1:]]
        return list(dict.fromkeys(slips.slipped(line, self._slip, self._can) if self._slip else line for line in lines))

    def _spelled(self, turn: Turn, has_grammar: bool) -> list[str]:
        with contextlib.suppress(AmbiguousError):
            return self._can.spell(turn, self._request, has_grammar)
        # Some templates take prose or reasoning beside a call, and not both.
        return self._can.spell(turn.model_copy(update={"reasoning": None}), self._request, has_grammar)

    def _waived(self) -> dict[str, str]:
        if "value-marker" in self._chosen and self._chosen.keys() & _CUTS and not self._slip:
            return {"markers": "The model writes a marker inside a value."}
        return slips.WAIVED if self._slip else _MAY_REFUSE if "odd-field" in self._chosen else {}

    def _options(self) -> dict[str, Any]:
        has_grammar = self._constrained or "strict" in self._chosen
        backend = {"structured-outputs-config": {"backend": "guidance"}}
        options: dict[str, Any] = self._chosen.get("engine-setting", {})
        return options | (backend if has_grammar and "guidance" in self._chosen else {})

    def _steps(self, first: dict[str, Any]) -> list[dict[str, Any]]:
        chosen = self._chosen
        if "neighbour" in chosen and not first.get("cut_after"):
            return [{key: first[key] for key in ("request", "script", "expect")} | {"together": True}]
        is_whole = first["expect"] and not (self._constrained or self._slip or "choices" in chosen)
        if not is_whole or not {"follow-up", "stored-follow-up"} & chosen.keys() or self._endpoint == "completions":
            return []
        step = {
            "continues": "previous_response_id"
            if "stored-follow-up" in chosen and self._endpoint == "responses"
            else True,
            "script": {"reasoning": "So it is cold." if self._thinks else None, "content": _LATER_ANSWER},
            "expect": {"content": _LATER_ANSWER, "tool_calls": []},
        }
        return [step | ({} if "call" in chosen else {"user": "What shall I wear?"})]

    def _drafts(self, written: str) -> dict[str, Any]:
        drafts: dict[str, Any] = self._chosen["drafts"]
        end = self._can.profile.reasoning_end
        possible = {"reasoning_end": bool(end and end in written), "forbidden": self._constrained}
        return drafts if possible.get(drafts.get("place", {}).get("token"), True) else {}
