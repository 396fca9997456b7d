from evalkit.checks.check import Evidence, Kind, NotApplicableError, check
from evalkit.core import Finding
from evalkit.protocol.endpoints import Constraint
from evalkit.protocol.validation.judge import UnjudgedError
from evalkit.protocol.validation.structural_tags import structural_tag_problem

_BREAKS = "content {got!q:100} breaks the {wanted} constraint: {detail}"
_KINDS = {"broken": Kind(_BREAKS, "the {subject} is not enforced"), "empty": Kind(_BREAKS, "the content is lost")}


@check(20, "the constraint is not enforced", _KINDS)
def constraint(evidence: Evidence) -> Finding | None:
    """Content breaks the request's schema, regex, choice, grammar or structural tag. Output that the limit or a stop
    text ended must be the start of a valid instance.
    """
    exchange, reply, content = evidence.exchange, evidence.reply, evidence.exchange.content
    ended_early = exchange.was_cut or bool(exchange.met_stop)
    if not evidence.demands.constraints or (ended_early and not content.strip()):
        return None
    if reply.refused or reply.finish_reason == "content_filter":
        raise NotApplicableError("the reply is a refusal")
    if reply.tool_calls and evidence.demands.tools and not content.strip():
        if evidence.case.expect.states("tool_calls"):
            return None
        # Upstream wants it both ways, so a case states its policy.
        raise NotApplicableError("a call stands in place of the answer; `expect.tool_calls` says whether it may")
    for wanted in evidence.demands.constraints:
        if problem := _breach(wanted, content, ended_early, evidence):
            # Where the server does not say why it stopped, a stop text that could have come next may be the reason.
            stops = evidence.demands.stops if exchange.met_stop is None else []
            if any(not content.strip() or not _breach(wanted, content + stop, True, evidence) for stop in stops):
                raise UnjudgedError(
                    "the content is unfinished, and the reply does not say whether a stop text ended it"
                )
            return Finding(
                "broken" if content.strip() else "empty", "content", wanted.name, wanted.kind, reply.content, problem
            )
    return None


def _breach(wanted: Constraint, content: str, cut: bool, evidence: Evidence) -> str | None:
    if wanted.kind == "structural_tag":
        return structural_tag_problem(wanted.value, content, cut, evidence.profile.markers, evidence.judge)
    return evidence.judge.problem(wanted.kind, wanted.value, content, cut)
