"""An audit's findings in words, for the terminal and the page alike."""

import re

from evalkit.analysis.sentences import capitalised
from evalkit.core import counted, listed
from evalkit.jobs.audit.result import Cause, Findings, KnownBug, Name, Section, Tested

HEADINGS: dict[Section, str] = {
    "error": "Errors of evalkit or its set-up, which say nothing of vLLM",
    "contradicted": "Right in your log, but the server that stands for yours does not give it back",
    "worse": "Seen in your log: gets worse",
    "changed": "Seen in your log: changes",
    "at_risk": "At risk: gets worse for a reply that is not in your log",
    "costlier": "Costs more on the new server",
    "broken": "Seen in your log: broken on both builds",
    "uncached": "Loses the prefix cache on the new server",
    "better": "Seen in your log: gets better",
    "unjudged": "Not judged, or not fully",
    "other_mode": "Not in your traffic: would get worse if streaming were switched on or off",
    "fragile": "At risk already: broken on both builds for a reply that is not in your log",
}
OUTCOME_WORDS = {
    "worse": ("gets worse", "get worse"),
    "changed": ("changes", "change"),
    "broken": ("is broken on both", "are broken on both"),
    "better": ("gets better", "get better"),
    "unjudged": ("was not judged", "were not judged"),
    "same": ("stays the same", "stay the same"),
}
_BESIDES = {
    "at_risk": ("is at risk", "are at risk"),
    "costlier": ("costs more", "cost more"),
    "uncached": ("loses the prefix cache", "lose the prefix cache"),
}


def share(requests: list[Name], findings: Findings) -> str:
    part = len(requests) / findings.requests
    percent = (
        "<0.1%" if part < 0.001 else ">99%" if 0.99 < part < 1 else f"{part:.0%}" if part >= 0.01 else f"{part:.1%}"
    )
    return f"{counted(len(requests), 'request')} ({percent})"


def answer(findings: Findings) -> str:
    best, several = findings.candidates[0], len(findings.candidates) > 1
    counts = {name: len(getattr(best, name)) for name in OUTCOME_WORDS if name != "same"}
    counts["same"] = findings.requests - sum(counts.values())
    told = listed([f"{count:,} {OUTCOME_WORDS[name][count > 1]}" for name, count in counts.items() if count], 6)
    besides = {name: len(getattr(best, name)) for name in _BESIDES}
    if any(besides.values()):
        told += f". Of these, {listed([f'{n:,} {_BESIDES[name][n > 1]}' for name, n in besides.items() if n])}"
    move = f"{findings.baseline} to {best.build}{f', the best of {len(findings.candidates)}' if several else ''}"
    aside = (
        f" Left aside: {counted(other, 'record')} for other endpoints." if (other := findings.records["other"]) else ""
    )
    of_all = f"Of {counted(findings.requests, 'request')}, {told}.{aside}"
    return f"{_word(findings)}: {move}, for {findings.model}. {of_all}"


def _word(findings: Findings) -> str:
    """`Safe` is for an audit in which all was judged, and nothing is broken."""
    best = findings.candidates[0]
    is_threatened = any(bug.could_be_met and best.build in bug.gets_worse_on for bug in findings.known_bugs or [])
    words = {
        "No answer": findings.verdict == "error",
        "Not safe": best.worse,
        "Check first": best.changed or best.at_risk or best.costlier,
        "Not known": best.unjudged or best.contradicted,
        "No worse for your log, but a known bug comes in": is_threatened,
        "No worse as your clients stream today": any(c.section == "other_mode" for c in findings.causes),
        "No worse, but broken": best.broken,
        "No worse, but uncached": best.uncached,
        "No worse in the sample": findings.replayed < findings.requests,
    }
    return next((word for word, holds in words.items() if holds), "Safe")


def what_was_tested(findings: Findings) -> dict[str, str]:
    old, new = (_facts_of(findings.tested[side]) for side in ("from", "to"))
    both = [fact for fact in old if fact in new]
    lines = {"Tested from": [fact for fact in old if fact not in both], "Tested to": [f for f in new if f not in both]}
    lines |= {
        "On both": both,
        "Changed defaults": [f"{listed(findings.changed_defaults, 30)}."] * bool(findings.changed_defaults),
    }
    return {label: " ".join(facts) for label, facts in lines.items() if facts}


def _facts_of(side: Tested) -> list[str]:
    packages = ", ".join(
        f"{name} {version}" for name, version in side.packages.items() if name not in ("vllm", "python", "evalkit")
    )
    facts = [
        f"vLLM {re.sub(r' rust(?= |$)', '', side.label)}, with its {side.frontend.capitalize()} front end.",
        packages and f"Packages{f' of {side.packages_of}' if side.packages_of else ''}: {packages}.",
        side.template and f"Template: {side.template}. Tokenizer: {side.tokenizer}.",
        side.dropped and f"Left out on a CPU: {listed(side.dropped, 99)}.",
        side.changed and f"Set otherwise: {listed(side.changed, 99)}.",
        side.did_not_start and f"{side.did_not_start}.",
    ]
    return [*(fact for fact in facts if isinstance(fact, str) and fact), *side.notes]


def doubt(findings: Findings) -> str:
    """It comes before the answer, which may be about another server than the user's."""
    return (
        f"This may not be your deployment: {findings.baseline} does not give back the right reply "
        f"that your log has for {share(findings.contradicted, findings)}. Check --model, its flags and --from."
    )


def sentence(cause: Cause, findings: Findings) -> str:
    what = f"no longer true: {cause.what}" if cause.section == "better" else cause.what
    conditions = f", if {listed(cause.conditions, 3).replace(' and the model', ' or the model')}"
    words = capitalised(what) + (f", {cause.modes}" if cause.modes else "") + (conditions if cause.conditions else "")
    if len(findings.candidates) > 1 and cause.section in ("worse", "changed", "at_risk"):
        words += f". First bad of those tried: {cause.builds[0]}"
        words += f"; also {listed(cause.builds[1:])}" if cause.builds[1:] else ""
    elif len(cause.builds) < len(findings.candidates):
        words += f". On {listed(cause.builds)}"
    words += f". {cause.recomputed_tokens:,} tokens are computed again" if cause.recomputed_tokens else ""
    return f"{words}." + (f" It looks like the known bug {cause.known_bug}." if cause.known_bug else "")


def next_step(cause: Cause, findings: Findings) -> str:
    bug = next((bug for bug in findings.known_bugs or [] if bug.case == cause.known_bug), None)
    ways = [each.what + (f" ({listed(each.files)})" if each.files else "") for each in cause.remedies or []]
    shown = " This was tried on your requests, and broke no other." if ways else " No remedy that was tried works."
    shown *= cause.remedies is not None
    if not cause.trials and cause.section in ("worse", "at_risk"):
        ways = [f"take {findings.candidates[0].build}, which does not have it"]
    report = f"follow {bug.upstream}" if bug and bug.upstream else "report it"
    match cause.section:
        case "error":
            return "Mend the set-up, and run the same audit again. It resumes."
        case "contradicted":
            return f"Check that the model, its flags and {findings.baseline} are what wrote this log."
        case "worse" if cause.trials and findings.tested["to"].did_not_start:
            return "Mend the line for the new build, and give it with --to-model."
        case "broken" if not cause.fault:
            return "Check your line: the server that it starts cannot serve this request."
        case "worse" | "at_risk":
            return f"{capitalised(', or '.join(ways or [f'stay on {findings.baseline}', report]))}.{shown}"
        case "broken" | "fragile":
            return f"The upgrade does not cause it. {capitalised(', or '.join(ways or [report]))}.{shown}"
        case "changed" if cause.example.field == "prompt":
            return "The model reads another prompt, so run your own evaluations on the new build."
        case "changed":
            return "Check that your clients accept the new form."
        case "costlier" if not cause.recomputed_tokens:
            return f"Stay on {findings.baseline}, or run suite:cost on the new build, which names the functions."
        case "costlier" | "uncached":
            return "Have the client only add to a conversation, with reminders in user messages and not system ones."
        case "other_mode":
            return "Nothing now. Audit again before a client changes how it streams."
        case "unjudged" if not cause.example.case:
            return "Record this traffic with `evalkit capture`, and audit that file."
        case "unjudged":
            return "Try these requests on a server with your weights: `evalkit run LOG --url URL`."
    return "Nothing: the upgrade mends it."


def mending(bug: KnownBug) -> str:
    return f", which {' or '.join(f'--patch {name}' for name in bug.mended_by)} mends" if bug.mended_by else ""


def example(cause: Cause) -> str:
    shown = cause.example
    name = f"line {shown.request}" if isinstance(shown.request, int) else shown.request
    return ": ".join(filter(None, [name, shown.detail or (shown.before and f"{shown.before} becomes {shown.after}")]))


def coverage(findings: Findings) -> list[str]:
    """How the answer was reached, and what it leaves out."""
    whole = findings.replayed + findings.unread >= findings.requests
    sample = "" if whole else f", a sample of each of {counted(findings.groups, 'group')} (--all replays every one)"
    judged, unjudged, other = findings.records.values()
    kinds = f" ({', '.join(f'{count:,} {what}' for what, count in findings.other.items())})" if other else ""
    lines = [
        f"The log has {counted(judged + unjudged + other, 'record')}: {judged:,} judged, {unjudged:,} not judged or "
        f"not fully, and {other:,} for other endpoints{kinds}.",
        f"Replayed {findings.replayed:,} of {counted(findings.requests, 'request')}{sample}, and tried "
        f"{findings.probes:,} other replies"
        + (f" ({findings.probes_unjudged:,} could not be judged)" if findings.probes_unjudged else "")
        + f". Backend: {' and '.join(findings.backends)}. "
        + "That shows what vLLM does with a reply, not how often one comes.",
    ]
    if findings.without_reply:
        lines.append(f"{findings.without_reply:,} had no logged reply, and got one that evalkit made up.")
    if findings.not_judged:
        lines.append(f"Fields and checks that were not judged: {listed(list(findings.not_judged), 8)}.")
    if not findings.shows_text and any(cause.section != "fragile" for cause in findings.causes):
        lines.append("The words in the examples are made up. --show-text quotes your log.")
    return lines + findings.notes


def bugs_on_the_best(findings: Findings) -> list[KnownBug]:
    return [bug for bug in findings.known_bugs or [] if bug.verdicts[findings.candidates[0].build] == "fail"]


def known_bugs_line(findings: Findings) -> str:
    if findings.known_bugs is None:
        return "Known bugs were not run."
    best, there = findings.candidates[0].build, bugs_on_the_best(findings)
    met = [bug.case for bug in there if bug.requests]
    line = f"Known bugs on {best} with your model and flags: {len(there)}"
    line += f"; your requests were seen to meet {len(met)}: {listed(met, 4)}" if met else ""
    unjudged = len(findings.known_bugs_unjudged)
    return line + (f", and {counted(unjudged, 'further case')} could not be judged here." if unjudged else ".")
