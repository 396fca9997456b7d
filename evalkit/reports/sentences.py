"""What a failure is, in words of evalkit's own: they hold no model output, so they can go in a title."""

from typing import Any

from evalkit.endpoints.demands import demands_of

BACKEND_NOTES = {
    "scripted": "An official vLLM server ran on a CPU, with a worker that writes a fixed script and obeys vLLM's own "
    "grammar mask. This shows what the server does if a model writes that text, not how often one does.",
    "cpu": "A real small model ran on a CPU, through evalkit's worker in an official vLLM server.",
    "native": "The real model ran on vLLM's stock worker.",
    "url": "A running deployment was reached by its address.",
}
_CONSTRAINTS = {
    "json": "JSON schema",
    "regex": "regex",
    "structural_tag": "structural tag",
    "choice": "list of choices",
}
_SYMPTOMS = {
    "alive": "one request kills the engine",
    "markers": "the model's markers leak into the reply",
    "budget": "an agent's loop never finishes",
    "too_tight": "the grammar blocks a value that fits the schema",
    "too_loose": "the grammar allows a value that breaks the schema",
    "arguments": "a tool call does not fit the tools offered",
    "tool_choice": "tool_choice is not obeyed",
    "stream_parity": "the streamed reply differs from the plain one",
    "finish_reason": "finish_reason disagrees with the reply",
    "usage": "usage disagrees with the reply",
    "expect.tool_calls": "the tool calls are wrong",
    "expect.accepted_calls": "the tool calls are wrong",
    "expect.content": "the content is wrong",
    "expect.reasoning": "the reasoning is wrong",
    "expect.finish_reason": "finish_reason is wrong",
}


def symptom(trial: dict[str, Any], case: dict[str, Any]) -> str:
    """For a failed trial's row, and its case as a document."""
    failed, expected = trial["failed_checks"], case.get("expect", {})
    constraint = _CONSTRAINTS.get(trial["constraint"], trial["constraint"])
    if "status" in failed and "alive" not in failed:
        if trial["transport"] or trial["status"] == expected.get("status", 200):
            return "the reply breaks off"
        return f"the request gets status {trial['status']}, not {expected.get('status', 200)}"
    if "constraint" in failed and not {"markers", "too_loose"} & set(failed):
        return f"the {constraint} is not enforced"
    if "expect.tool_calls" in failed and not {"alive", "markers", "budget"} & set(failed):
        if not trial["tool_calls"]:
            return "a tool call is lost"
        if not expected.get("tool_calls"):
            return (
                f"a tool call is returned in place of the {constraint}"
                if constraint
                else "a stray tool call is returned"
            )
    return next((words for check, words in _SYMPTOMS.items() if check in failed), f"the {failed[0]} check fails")


def circumstances(trial: dict[str, Any], case: dict[str, Any]) -> list[str]:
    """What the request and the server had in play."""
    demands = demands_of(trial["endpoint"], case["request"])
    words = [f"tool_choice={demands.tool_choice}"] if demands.tools and demands.tool_choice.isalpha() else []
    words += ["structural_tag"] * (trial["constraint"] == "structural_tag")
    return words + ["speculative decoding"] * bool(trial["spec"])


def modes(failures: list[tuple[bool, str]]) -> str:
    """From each trial's mode and failed checks. A stream that merely differs from a wrong plain reply may be right."""
    failing = {stream for stream, checks in failures if checks not in ("", "stream_parity")} or {True}
    if len(failing) == 2:
        return "streamed or not"
    return "only when streamed" if True in failing else "only when not streamed"


def trace_summary(trace: dict[str, Any], has_constraint: bool) -> str:
    grammar = trace["grammar"]
    overruled = [
        at for at, (wanted, got) in enumerate(zip(trace["wanted"], trace["written"], strict=True)) if wanted != got
    ]
    if not any(grammar):
        return "No grammar was on at any token" + ", though the request has a constraint" * has_constraint + "."
    opening = f"The grammar came on at token {grammar.index(True)}"
    if not overruled:
        return f"{opening}, and allowed all that the model wanted."
    return f"{opening}, and first overruled the model at token {overruled[0]}."


def capitalised(words: str) -> str:
    """The name of a field keeps its spelling."""
    return words if "_" in words.split()[0] else words[0].upper() + words[1:]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(words: list[str], most: int = 5) -> str:
    shown = words if len(words) <= most else [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
