"""What else the model could write for a logged request. A logged reply is only one sample."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from evalkit.core.paths import digest
from evalkit.formats import Call, Case, Turn
from evalkit.jobs.audit.shapes import Shape, skeleton_key
from evalkit.protocol.endpoints import Demands, parsed_or_text
from evalkit.running.runner import NEED_VLLMS_SAMPLER
from evalkit.sources.traffic.cases import FROM_LOG, CaseMaker, with_room
from evalkit.sources.turns.awkward import awkward_arguments
from evalkit.sources.turns.improvising import ANSWER, answer_to, call_of, callable_tools, fits, ways_to_write

_REASONING = "First I weigh what was asked, and then I choose what to do about it."  # long enough for any draft slot
_DELTAS = (2, 3, 1000)
_OF_THE_SAMPLER = (*NEED_VLLMS_SAMPLER, "top_logprobs", "bad_words", "min_tokens", "ignore_eos", "n", "stop_token_ids")
_Keys = dict[str, Any]


class Probe(NamedTuple):
    case: Case
    reach: str  # a key of `Prober.reaches`
    condition: str  # it completes "if …"


class Prober:
    """Probes each shape of request, each tool and each kind of reply once, when it first meets them."""

    def __init__(self, maker: CaseMaker, spec: int) -> None:
        self._maker, self._spec = maker, spec
        self.reaches: dict[str, set[tuple[str, str | None]]] = defaultdict(set)  # request shapes, and kinds of reply

    def probes(self, case: Case, shape: Shape) -> Iterator[Probe]:
        if case.api.has_media(case.request) or "status" in case.waive:
            return
        request = {key: value for key, value in case.request.items() if key not in _OF_THE_SAMPLER}
        demands = case.api.demands(request)
        bare = Case(id="bare", model=case.model, endpoint=case.endpoint, request=request, tags=FROM_LOG)
        if case.script and self._is_new(reach := digest(shape[:2]), shape.request, shape.reply):
            logged = case.model_copy(update={"request": request})
            for size in _DELTAS:  # as when the API server falls behind the engine
                yield _probe(logged, reach, "several tokens share a delta", {"deltas": [size]})
        if not self._is_new(shape.request, shape.request):
            return
        calls = [call_of(name, demands, self._maker.judge) for name in callable_tools(demands)]
        for condition, keys in self._for_shape(case.api.is_raw, demands, list(filter(None, calls))):
            yield _probe(bare, shape.request, condition, keys)
        if demands.tool_choice == "none" or (demands.tool_choice == "auto" and demands.constraint):
            return
        for call in filter(None, calls):
            tool = demands.tools.get(call.name)
            schema = tool.input.value if tool and tool.input else {}
            strict = '"strict": true' in str(request.get("tools")).replace("'", '"').lower()
            setting = [case.endpoint, demands.tool_choice, demands.thinking, bool(demands.constraint), strict]
            if self._is_new(reach := digest([call.name, skeleton_key(schema), setting]), shape.request):
                marker = self._maker.profile.reasoning_end if self._maker.reasons else None
                marker = marker if marker and "|" not in marker else None  # a special token could not be quoted
                for way, arguments in awkward_arguments(call.arguments, schema, marker, self._maker.judge).items():
                    keys = self._calling(demands, [Call(name=call.name, arguments=arguments)])
                    yield _probe(bare, reach, f"the model calls a tool with {way}", keys)

    def _is_new(self, reach: str, request: str, reply: str | None = None) -> bool:
        is_new = reach not in self.reaches
        self.reaches[reach].add((request, reply))
        return is_new

    def _turn(self, **keys: Any) -> Turn:
        return Turn(reasoning=_REASONING if self._maker.reasons else None, **keys)

    def _calling(self, demands: Demands, calls: list[Call], **keys: Any) -> _Keys:
        tools = (demands.tools.get(call.name) for call in calls)
        prefixes = [f"{tool.namespace}__" if tool and tool.namespace else "" for tool in tools]
        expected = [
            {"name": call.name.removeprefix(prefix), "arguments": call.arguments}
            for call, prefix in zip(calls, prefixes, strict=True)
        ]
        return {"script": ways_to_write(self._turn(calls=calls, **keys), demands), "expect": {"tool_calls": expected}}

    def _answering(self, demands: Demands, is_raw: bool) -> _Keys:
        answer, wanted = answer_to(demands, self._maker.judge), demands.constraint
        expect: _Keys = {} if wanted else {"content": answer}
        if wanted and wanted.kind == "json" and fits(value := parsed_or_text(answer), wanted.value, self._maker.judge):
            expect = {"content": {"json": value}}
        script = ways_to_write(self._turn(content=answer), demands, is_raw)
        return {"script": script, "expect": expect | ({} if is_raw else {"tool_calls": []})}

    def _for_shape(self, is_raw: bool, demands: Demands, calls: list[Call]) -> Iterator[tuple[str, _Keys]]:
        must_call = demands.tool_choice in ("required", "named")
        if must_call and not calls:
            return
        usual = self._calling(demands, calls[:1]) if must_call else self._answering(demands, is_raw)
        may_call = bool(calls) and demands.tool_choice == "auto" and not demands.constraint
        thinks = self._maker.reasons and demands.thinking

        def first_wanting(*lines: Any) -> _Keys:
            return usual | {"script": [*lines, *usual["script"]]}

        yield f"the model {'reasons and then ' if thinks else ''}{'calls a tool' if must_call else 'answers'}", usual
        tested = [usual]
        if must_call:
            tested.append(first_wanting(self._turn(content=ANSWER), self._turn(content=ANSWER, calls=calls[:1])))
            yield "the model writes prose where a call was demanded", tested[-1]
        elif demands.constraint:
            tested.append(first_wanting(f"@ {ANSWER}" if is_raw else self._turn(content=f"@ {ANSWER}")))
            yield "the model writes prose where a format was asked for", tested[-1] | {"expect": {}}
            tested[-1] = tested[-1] | {"expect": {}}
            if calls:
                yield "the model calls a tool where a schema was asked for", first_wanting(self._turn(calls=calls[:1]))
        elif calls and demands.tool_choice == "none":  # its markers are then only text
            keys = {"script": [self._turn(calls=calls[:1])], "waive": {"markers": "no call may be read"}}
            yield "the model calls a tool under tool_choice none", keys
        if may_call:
            yield "the model writes text beside a call", self._calling(demands, calls[:1], content=ANSWER)
            if thinks:
                keys = self._calling(demands, calls[:1], layout="calls-in-reasoning")
                yield "the model calls a tool inside its reasoning", keys
        if (may_call or demands.tool_choice == "required") and not demands.single_call:
            yield "the model makes two calls", self._calling(demands, [calls[0], calls[-1]])
        endings = [usual, *([self._calling(demands, calls[:1])] if may_call else [])]
        for keys, cut_after in [*((each, "\0") for each in endings), *([(usual, "weigh")] if thinks else [])]:
            yield "the token limit cuts the reply", keys | {"expect": {}, "cut_after": cut_after}
        for keys in [*tested, *endings[1:]] if self._spec else []:
            slots = range(1, self._spec + 1) if must_call or demands.constraint else [1]
            tokens = ["eos", *(["reasoning_end"] if thinks else [])]
            placed = [{"place": {"token": token, "slot": slot}} for token in tokens for slot in slots]
            for drafts in [{"accuracy": 0.5}, *placed]:
                yield "drafts fall differently", keys | {"drafts": drafts}


def _probe(base: Case, reach: str, condition: str, keys: _Keys) -> Probe:
    case = with_room(base.replace(**keys | {"id": "unnamed", "title": f"If {condition}"}))
    return Probe(case.model_copy(update={"id": f"could-{digest(case.as_document())}"}), reach, condition)
