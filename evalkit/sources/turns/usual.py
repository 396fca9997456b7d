"""The few examples that are worth trying on any request. A hunt tries all twists, on requests of its own."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from evalkit.formats import Call, Turn
from evalkit.protocol.endpoints import Demands, parsed_or_text
from evalkit.protocol.validation.judge import Judge
from evalkit.sources.turns.awkward import AWKWARD_TEXT
from evalkit.sources.turns.improvising import answer_to, fits, ways_to_write
from evalkit.sources.turns.replies import calls_of, timing_of, turns_of
from evalkit.sources.turns.twists import KINDS, Example, Twist, kinds_of

REASONING = "Let me see what was asked, and then choose what to do about it."  # long enough for any draft slot
DELTAS: list[Example] = [(Twist("deltas", sizes),) for sizes in KINDS["deltas"].values[: KINDS["deltas"].usual]]
_CALL, _RELUCTANT = Twist("call"), Twist("reluctant")
_AWKWARD = tuple(Twist(f"{place}-quote", (AWKWARD_TEXT, "middle")) for place in ("reasoning", "prose"))


class Usual(NamedTuple):
    condition: str  # it completes "if …"
    example: Example


def usual_examples(demands: Demands, has_calls: bool, thinks: bool, spec: int = 0) -> Iterator[Usual]:
    """`has_calls` says whether arguments could be made up for a tool on offer."""
    must_call = demands.tool_choice in ("required", "named")
    if must_call and not has_calls:
        return
    may_call = has_calls and demands.tool_choice == "auto" and not demands.constraint
    plain: Example = (_CALL,) if must_call else ()
    yield Usual(f"the model {'reasons and then ' if thinks else ''}{'calls a tool' if must_call else 'answers'}", plain)
    if thinks or not (must_call or demands.constraint):
        yield Usual("the model's text has quotes and markup", (*plain, *_AWKWARD))
    endings, drafted = [plain, *([(_CALL,)] if may_call else [])], []
    if must_call or demands.constraint:
        drafted.append((*plain, _RELUCTANT))
        yield Usual(
            f"the model writes prose where {'a call was demanded' if must_call else 'a format was asked for'}",
            drafted[0],
        )
    if has_calls and demands.constraint and not must_call:
        yield Usual("the model calls a tool where a schema was asked for", (Twist("call-for-answer"),))
    elif has_calls and demands.tool_choice == "none":
        yield Usual("the model calls a tool under tool_choice none", (_CALL, Twist("call-under-none")))
    if may_call:
        yield Usual("the model writes text beside a call", (_CALL, Twist("prose")))
    if may_call and thinks:
        yield Usual("the model calls a tool inside its reasoning", (_CALL, Twist("call-in-reasoning")))
    if (may_call or demands.tool_choice == "required") and not demands.single_call:
        yield from (
            Usual("the model makes two calls", (_CALL, Twist("further-call", how)))
            for how in ("other tool", "same call")
        )
    cuts = [(*each, Twist("late-limit")) for each in endings] + [(*plain, Twist("reasoning-limit", "see"))] * thinks
    yield from (Usual("the token limit cuts the reply", each) for each in cuts)
    slots = range(1, spec + 1) if must_call or demands.constraint else [1]
    placed = [
        {"place": {"token": token, "slot": slot}} for token in ["eos", *["reasoning_end"] * thinks] for slot in slots
    ]
    for example in [*endings, *drafted] if spec else []:
        yield from (
            Usual("drafts fall differently", (*example, Twist("drafts", each))) for each in [{"accuracy": 0.5}, *placed]
        )


def keys_for(
    example: Example, demands: Demands, calls: list[Call], reasons: bool, judge: Judge, is_raw: bool = False
) -> dict[str, Any]:
    """A case's script, and what must come back. `calls` fit the request's tools, the one to make first."""
    kinds, wanted = kinds_of(example), demands.constraint
    usual = Turn(reasoning=REASONING if reasons else None)
    if "call" in kinds:
        usual = usual.model_copy(update={"calls": calls_of(example, calls[0], calls[-1], calls[-1])})
    else:
        usual = usual.model_copy(update={"content": answer_to(demands, judge)})
    is_bound = bool(wanted) or demands.tool_choice in ("required", "named")
    *rather, right = turns_of(example, usual, is_bound=is_bound, other=next(iter(calls), None))
    keys: dict[str, Any] = {
        "script": [*(t.content if is_raw else t for t in rather), *ways_to_write(right, demands, is_raw)]
    }
    if "call-under-none" in kinds:
        return keys | {"waive": dict.fromkeys(("markers", "lost"), "no call may be read, and its text may go or stay")}
    if "cut_after" in (timing := timing_of(example)) or (wanted and "reluctant" in kinds):  # a grammar may allow prose
        return keys | timing
    expect: dict[str, Any] = {} if is_raw else {"tool_calls": [_as_returned(call, demands) for call in right.calls]}
    if not right.calls and not wanted:
        expect["content"] = right.content
    elif wanted and wanted.kind == "json" and right.content:
        value = parsed_or_text(right.content)
        expect |= {"content": {"json": value}} if fits(value, wanted.value, judge) else {}
    return keys | timing | {"expect": expect}


def _as_returned(call: Call, demands: Demands) -> dict[str, Any]:
    namespace = tool.namespace if (tool := demands.tools.get(call.name)) else ""
    return {"name": call.name.removeprefix(namespace and f"{namespace}__"), "arguments": call.arguments}
