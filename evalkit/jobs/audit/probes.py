"""What else the model could write for a logged request. A logged reply is only one sample."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from evalkit.core.paths import digest
from evalkit.formats import FROM_LOG, Call, Case
from evalkit.jobs.audit.shapes import Shape, skeleton_key
from evalkit.running.runner import NEED_VLLMS_SAMPLER
from evalkit.sources.traffic.cases import CaseMaker, with_room
from evalkit.sources.turns.awkward import awkward_arguments
from evalkit.sources.turns.improvising import call_of, callable_tools
from evalkit.sources.turns.replies import timing_of
from evalkit.sources.turns.twists import Twist
from evalkit.sources.turns.usual import DELTAS, keys_for, usual_examples

OF_THE_SAMPLER = (*NEED_VLLMS_SAMPLER, "top_logprobs", "bad_words", "min_tokens", "ignore_eos", "n", "stop_token_ids")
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
        if "status" in case.waive:
            return
        request = {key: value for key, value in case.request.items() if key not in OF_THE_SAMPLER}
        demands = case.api.demands(request)
        bare = Case(id="bare", model=case.model, endpoint=case.endpoint, request=request, tags=FROM_LOG)
        if case.script and self._is_new(reach := digest(shape[:2]), shape.request, shape.reply):
            logged = case.model_copy(update={"request": request})
            for example in DELTAS:  # as when the API server falls behind the engine
                yield _probe(logged, reach, "several tokens share a delta", timing_of(example))
        if not self._is_new(shape.request, shape.request):
            return
        judge, reasons = self._maker.judge, self._maker.reasons
        calls = [call for name in callable_tools(demands) if (call := call_of(name, demands, judge))]
        for condition, example in usual_examples(demands, bool(calls), reasons and demands.thinking, self._spec):
            yield _probe(
                bare, shape.request, condition, keys_for(example, demands, calls, reasons, judge, case.api.is_raw)
            )
        if demands.tool_choice == "none" or (demands.tool_choice == "auto" and demands.constraint):
            return
        for call in calls:
            tool = demands.tools.get(call.name)
            schema = tool.input.value if tool and tool.input else {}
            strict = '"strict": true' in str(request.get("tools")).replace("'", '"').lower()
            setting = [case.endpoint, demands.tool_choice, demands.thinking, bool(demands.constraint), strict]
            if self._is_new(reach := digest([call.name, skeleton_key(schema), setting]), shape.request):
                marker = self._maker.profile.reasoning_end if reasons else None
                marker = marker if marker and "|" not in marker else None  # a special token could not be quoted
                for way, arguments in awkward_arguments(call.arguments, schema, marker, judge).items():
                    keys = keys_for(
                        (Twist("call"),), demands, [Call(name=call.name, arguments=arguments)], reasons, judge
                    )
                    yield _probe(bare, reach, f"the model calls a tool with {way}", keys)

    def _is_new(self, reach: str, request: str, reply: str | None = None) -> bool:
        is_new = reach not in self.reaches
        self.reaches[reach].add((request, reply))
        return is_new


def _probe(base: Case, reach: str, condition: str, keys: _Keys) -> Probe:
    case = with_room(base.replace(**keys | {"id": "unnamed", "title": f"If {condition}"}))
    return Probe(case.model_copy(update={"id": f"could-{digest(case.as_document())}"}), reach, condition)
