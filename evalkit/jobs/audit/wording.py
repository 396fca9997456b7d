"""An audit's findings in words, for the terminal and the page alike."""

import re

from evalkit.analysis.sentences import capitalised
from evalkit.core import counted, listed
from evalkit.jobs.audit.result import Cause, Findings, KnownBug, Name, Section
from evalkit.pages.markdown import visible

HEADINGS: dict[Section, str] = {
    "error": "Errors of evalkit or its set-up, which say nothing of vLLM",
    "worse": "Seen in your log: gets worse",
    "changed": "Seen in your log: changes",
    "at_risk": "At risk: gets worse for a reply that is not in your log",
    "broken": "Seen in your log: broken on both builds",
    "better": "Seen in your log: gets better",
    "fragile": "At risk already: broken on both builds for a reply that is not in your log",
    "unjudged": "Not judged",
}
_MOST_CAUSES = 3


def share(requests: list[Name], findings: Findings) -> str:
    part = len(requests) / findings.requests
    percent = (
        "<0.1%" if part < 0.001 else ">99%" if 0.99 < part < 1 else f"{part:.0%}" if part >= 0.01 else f"{part:.1%}"
    )
    return f"{counted(len(requests), 'request')} ({percent})"


def answer(findings: Findings) -> str:
    best, several = findings.candidates[0], len(findings.candidates) > 1
    counts = {"get worse": best.worse, "change": best.changed, "are at risk": best.at_risk}
    harms = [f"{len(names):,} {what}" for what, names in counts.items() if names]
    rest = {"get better": best.better, "are broken on both": best.broken, "were not judged": best.unjudged}
    others = [f"{len(names):,} {what}" for what, names in rest.items() if names]
    if findings.verdict == "error":
        word = "No answer"
    else:
        word = "Not safe" if best.worse else "Check first" if harms else "Not known" if best.unjudged else "Safe"
    told = "; ".join(filter(None, [listed(harms) or "none that was judged gets worse or changes", listed(others)]))
    for plural, singular in {"get": "gets", "change": "changes", "are": "is", "were": "was"}.items():
        told = re.sub(rf"(?<![\d,])1 {plural}\b", f"1 {singular}", told)
    move = f"{findings.baseline} to {best.build}{f', the best of {len(findings.candidates)}' if several else ''}"
    return f"{word}: {move}, for {findings.model}. Of {counted(findings.requests, 'request')}, {told}."


def sentence(cause: Cause, findings: Findings) -> str:
    what = f"no longer true: {cause.what}" if cause.section == "better" else cause.what
    conditions = f", if {listed(cause.conditions, 3).replace(' and the model', ' or the model')}"
    words = capitalised(what) + (f", {cause.modes}" if cause.modes else "") + (conditions if cause.conditions else "")
    if len(findings.candidates) > 1 and cause.section in ("worse", "changed", "at_risk"):
        words += f". First bad of those tried: {cause.builds[0]}"
        words += f"; also {listed(cause.builds[1:])}" if cause.builds[1:] else ""
    elif len(cause.builds) < len(findings.candidates):
        words += f". On {listed(cause.builds)}"
    bug = next((bug for bug in findings.known_bugs or [] if bug.case == cause.known_bug), None)
    return f"{words}." + (f" It looks like the known bug {bug.case}{mending(bug)}." if bug else "")


def mending(bug: KnownBug) -> str:
    return f", which {' or '.join(f'--patch {name}' for name in bug.mended_by)} mends" if bug.mended_by else ""


def example(cause: Cause) -> str:
    shown = cause.example
    name = f"line {shown.request}" if isinstance(shown.request, int) else shown.request
    return ": ".join(filter(None, [name, shown.detail or (shown.before and f"{shown.before} becomes {shown.after}")]))


def coverage(findings: Findings) -> list[str]:
    """How the answer was reached, and what it leaves out."""
    whole = findings.replayed + len(findings.unjudged) >= findings.requests
    sample = "" if whole else f", a sample of each of {counted(findings.groups, 'group')} (--all replays every one)"
    lines = [
        f"Replayed {findings.replayed:,} of {counted(findings.requests, 'request')}{sample}, and tried "
        f"{findings.probes:,} other replies"
        + (f" ({findings.probes_unjudged:,} could not be judged)" if findings.probes_unjudged else "")
        + f". Backend: {' and '.join(findings.backends)}. "
        + "That shows what vLLM does with a reply, not how often one comes."
    ]
    if findings.without_reply:
        lines.append(f"{findings.without_reply:,} had no logged reply, and got one that evalkit made up.")
    if findings.not_judged:
        lines.append(f"Fields and checks that were not judged: {listed(list(findings.not_judged), 8)}.")
    return lines + findings.notes


def known_bugs_line(findings: Findings) -> str:
    if findings.known_bugs is None:
        return "Known bugs were not run."
    best = findings.candidates[0].build
    there = [bug for bug in findings.known_bugs if bug.verdicts[best] == "fail"]
    reaching = [bug.case for bug in there if bug.requests]
    line = f"Known bugs on {best} with your model and flags: {len(there)}"
    line += f"; your requests have the shape of {len(reaching)}: {listed(reaching, 4)}" if reaching else ""
    unjudged = len(findings.known_bugs_unjudged)
    return line + (f", and {counted(unjudged, 'further case')} could not be judged here." if unjudged else ".")


def summary(findings: Findings) -> str:
    lines = [answer(findings)]
    for section, heading in HEADINGS.items():
        causes = [cause for cause in findings.causes if cause.section == section]
        if causes and section != "fragile":
            lines += ["", heading]
            for cause in causes[:_MOST_CAUSES]:
                lines += [
                    f"  {share(cause.requests, findings)}: {sentence(cause, findings)}",
                    f"      {example(cause)}",
                ]
            lines += [f"  and {counted(len(causes) - _MOST_CAUSES, 'more cause')}"] if causes[_MOST_CAUSES:] else []
    if len(findings.candidates) > 1:
        lines += ["", "Releases, the best for this traffic first"]
        for each in findings.candidates:
            counts = ", ".join(f"{len(names):,} {name.replace('_', ' ')}" for name, names in each if name != "build")
            lines.append(f"  {each.build}: {counts}")
    lines += ["", known_bugs_line(findings), *coverage(findings)]
    return "\n".join(visible(line).replace("\n", " ") for line in lines)
