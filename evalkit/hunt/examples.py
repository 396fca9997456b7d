"""Makes a case of an example. The turn is chosen first and then spelled, so the right reply is known."""

import json
from typing import Any

from evalkit.formats import Call, Case, Turn
from evalkit.hunt.arguments import AmbiguousError, Arguments, twisted_text
from evalkit.hunt.twists import ARGUMENT_GROUPS, DRAFT_TOKENS, Example, Group, Repertoire, Twist

_ROOMY_LIMIT = 1024
_TIME_TOOL = {"type": "object", "properties": {"zone": {"type": "string"}}}
_TEXT_CONSTRAINTS = {"choice": ["sunny", "rainy"], "regex": "(sunn|rain)y", "grammar": 'root ::= "sunny" | "rainy"'}
_FORBIDDEN_ANSWER = "Maybe, who knows."
_EARLIER_CALL = {"id": "call00001", "type": "function", "function": {"name": "get_time", "arguments": "{}"}}
_HISTORIES: dict[str, list[dict[str, Any]]] = {
    "answer": [{"role": "assistant", "content": "Where?"}, {"role": "user", "content": "In Oslo."}],
    "call": [
        {"role": "assistant", "content": "", "tool_calls": [_EARLIER_CALL]},
        {"role": "tool", "tool_call_id": "call00001", "content": "12:00"},
    ],
}


def case_of(example: Example, repertoire: Repertoire, model: str) -> Case | None:
    """None if the family cannot spell the example without ambiguity. A twist that does not fit has no effect."""
    try:
        return _Draft(example, repertoire).case(model)
    except AmbiguousError:
        return None


class _Draft:
    def __init__(self, example: Example, repertoire: Repertoire) -> None:
        self._example, self._repertoire, self._can = example, repertoire, repertoire.abilities
        self._chosen = {twist.kind: twist.value for twist in example}
        self._thinking = "thinking-off" not in self._chosen
        self._forced = "call" in self._chosen and bool({"required", "named"} & self._chosen.keys())
        history = _HISTORIES.get(self._chosen.get("history", ""), [])
        self._request: dict[str, Any] = {
            "messages": [{"role": "user", "content": "What is the weather?"}, *history],
            "max_tokens": self._chosen.get("limit", _ROOMY_LIMIT),
        }

    def case(self, model: str) -> Case:
        chosen = self._chosen
        reasons = self._can.reasons and self._thinking and "empty-reasoning" not in chosen
        reasoning = self._text("Let me see.", "reasoning") if reasons else None
        turns = self._calling(reasoning) if "call" in chosen else self._answering(reasoning)
        if not self._thinking:
            self._request["chat_template_kwargs"] = {"enable_thinking": False}
        if "hidden-reasoning" in chosen:
            self._request["include_reasoning"], reasoning = False, None
        right = turns[0] if "call" in chosen else turns[-1]
        calls = [call.model_dump() for call in right.calls]
        expect = {"reasoning": reasoning, "content": right.content, "tool_calls": calls}
        document = {
            "id": "example",
            "model": model,
            "request": self._request,
            "script": self._script(turns),
            "expect": {} if "limit" in chosen else expect,  # a turn that may be cut gets the standing checks
            "deltas": chosen.get("deltas"),
        }
        if "drafts" in chosen:
            document |= {"spec": DRAFT_TOKENS, "drafts": self._drafts(reasons)}
        return Case.model_validate(document)

    def _twists(self, *groups: Group) -> list[Twist]:
        return [twist for twist in self._example if self._repertoire.group_of(twist) in groups]

    def _text(self, plain: str, place: Group) -> str:
        text = twisted_text(plain, self._twists(place))
        if self._can.holds_marker(text) or not text.strip():
            raise AmbiguousError
        return text

    def _calling(self, reasoning: str | None) -> list[Turn]:
        """The turn, and then the same calls in the JSON that vLLM forces on families with no grammar of their own."""
        chosen = self._chosen
        arguments = Arguments() if "no-arguments" in chosen else Arguments.of(self._twists(*ARGUMENT_GROUPS), self._can)
        if not self._can.shows_types:
            arguments.check_types_can_be_told()
        call = Call(name=chosen.get("tool-name", "get_weather"), arguments=arguments.values)
        calls = [call]
        if not {"named", "single-call"} & chosen.keys():
            for how in (twist.value for twist in self._example if twist.kind == "further-call"):
                other = Call(name="get_time", arguments={} if how == "no arguments" else {"zone": "CET"})
                further = call if how == "same call" else other
                calls.insert(0 if how == "first" else len(calls), further)
        needs_time = any(each.name != call.name for each in calls) or chosen.get("history") == "call"
        self._offer({call.name: arguments.schema} | ({"get_time": _TIME_TOOL} if needs_time else {}))
        if "single-call" in chosen:
            self._request["parallel_tool_calls"] = False
        prose = self._text("I will look.", "prose") if "prose" in chosen and not self._forced else None
        turns = [Turn(reasoning=reasoning, content=prose, calls=calls)]
        if self._forced:
            named = "named" in chosen
            choice = {"type": "function", "function": {"name": call.name}} if named else "required"
            self._request["tool_choice"] = choice
            bare = call.arguments if named else [{"name": c.name, "parameters": c.arguments} for c in calls]
            turns.append(Turn(reasoning=reasoning, content=json.dumps(bare, ensure_ascii=False)))
        return turns

    def _answering(self, reasoning: str | None) -> list[Turn]:
        """Under a constraint the model first tries an answer that breaks it."""
        chosen, request = self._chosen, self._request
        if form := chosen.get("json-answer"):
            arguments = Arguments.of(self._twists(*ARGUMENT_GROUPS), self._can)
            answers = [_FORBIDDEN_ANSWER, json.dumps(arguments.values, ensure_ascii=False)]
            if form == "json":
                request["structured_outputs"] = {"json": arguments.schema}
            else:
                schema = {"json_schema": {"name": "answer", "schema": arguments.schema}}
                request["response_format"] = {"type": form} | (schema if form == "json_schema" else {})
        elif form := chosen.get("text-constraint"):
            answers = [_FORBIDDEN_ANSWER, "sunny"]
            request["structured_outputs"] = {form: _TEXT_CONSTRAINTS[form]}
        else:
            answers = [self._text("It is sunny.", "prose")]
        if choice := chosen.get("tools-offered"):
            self._offer({"get_time": _TIME_TOOL})
            request["tool_choice"] = choice
        reads_as_call = not self._can.marks_calls and answers[-1].lstrip()[:1] == self._can.call_opening
        if self._can.holds_marker(answers[-1]) or (choice == "auto" and reads_as_call):
            raise AmbiguousError
        return [Turn(reasoning=reasoning, content=answer) for answer in answers]

    def _offer(self, schemas: dict[str, Any]) -> None:
        strict = {"strict": True} if "strict" in self._chosen else {}
        closed = {"additionalProperties": False} if strict or self._forced else {}
        functions = [
            {"name": name, "description": "Look it up.", "parameters": schema | closed} | strict
            for name, schema in schemas.items()
        ]
        self._request["tools"] = [{"type": "function", "function": function} for function in functions]

    def _script(self, turns: list[Turn]) -> list[str]:
        """Under a grammar the model needs other ways to write the same turn, since the usual one may be forbidden."""
        spell = self._can.profile.spell
        if len(turns) == 1 and not {"strict", "single-call"} & self._chosen.keys():
            return [spell(turns[0], thinking=self._thinking)]
        ways = [(turn, self._thinking) for turn in turns]
        if "hidden-reasoning" in self._chosen:  # vLLM may start the grammar at once, which leaves no room to think
            ways += [(turn.model_copy(update={"reasoning": None}), False) for turn in turns]
        lines = (spell(turn, thinking=thinks, constrained=layout) for layout in (False, True) for turn, thinks in ways)
        return list(dict.fromkeys(lines))

    def _drafts(self, reasons: bool) -> dict[str, Any]:
        drafts: dict[str, Any] = self._chosen["drafts"]
        constrained = self._forced or bool({"json-answer", "text-constraint"} & self._chosen.keys())
        possible = {"reasoning_end": reasons and bool(self._can.profile.reasoning_end), "forbidden": constrained}
        placeable = possible.get(drafts.get("place", {}).get("token"), True) and "limit" not in self._chosen
        return drafts if placeable else {}
