from evalkit.checks.check import Evidence, check
from evalkit.endpoints import quoted
from evalkit.validation.structural_tags import structural_tag_problem


@check(20, "the constraint is not enforced")
def constraint(evidence: Evidence) -> str | None:
    """Content breaks the request's schema, regex, choice, grammar or structural tag, as judged by jsonschema, regex
    or llguidance. Output cut by the limit need only be a valid start.
    """
    wanted, exchange, reply = evidence.demands.constraint, evidence.exchange, evidence.reply
    content = reply.content or ""
    if wanted is None or (not content.strip() and exchange.was_cut):
        return None
    if reply.tool_calls and evidence.demands.tools and not content.strip():
        return None  # whether a call may stand in for the schema is policy, which a case states in `expect`
    if exchange.request.get("echo") and isinstance(prompt := exchange.request.get("prompt"), str):
        content = content.removeprefix(prompt)
    cut = exchange.was_cut or (evidence.demands.has_stop_text and not (exchange.trace and exchange.trace.ended))
    if wanted.kind == "structural_tag":
        problem = structural_tag_problem(wanted.value, content, cut, evidence.profile.markers, evidence.judge)
    else:
        problem = evidence.judge.problem(wanted.kind, wanted.value, content, cut)
    return problem and f"content {quoted(reply.content, 100)} breaks the {wanted.kind} constraint: {problem}"
