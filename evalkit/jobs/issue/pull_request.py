"""The before-and-after section for a pull request that fixes a case."""

from collections import Counter

from evalkit.analysis.bugs.survey import Survey
from evalkit.analysis.compare.change import change_of
from evalkit.analysis.sentences import server_label
from evalkit.core import counted, overall
from evalkit.jobs.issue import sections
from evalkit.jobs.issue.evidence import Run
from evalkit.jobs.issue.repro.script import BASE_URL
from evalkit.pages import markdown as md
from evalkit.servers.backends import backend_of, evidence_of

_MOST_CHANGES = 40


def _other_cases(survey: Survey, failing: str, passing: str, case_id: str) -> list[str]:
    """A fix that makes another case worse must say so."""
    lines = []
    for case in (case for case in survey.cases if case.id != case_id):
        before, after = ([trial for trial in case.trials if trial.cell == key] for key in (failing, passing))
        if before and after and before[0].case_hash == after[0].case_hash:
            verdicts = (overall(trial.verdict for trial in side) for side in (before, after))
            lines.append([md.code(case.id), *verdicts, change_of(before, after)])
    if not lines:
        return []
    counts = Counter(line[-1] for line in lines)
    summary = f"Of {counted(len(lines), 'other case')} run on both, {counts['same']:,} stayed the same"
    summary += f", and **{counts['worse']:,} got worse**." if counts["worse"] else "."
    changed = sorted((line for line in lines if line[-1] != "same"), key=lambda line: line[-1] != "worse")
    return [summary, md.table(["case", "before", "after", "change"], changed[:_MOST_CHANGES]) if changed else ""]


def pull_request_text(survey: Survey, keys: tuple[str, str | None], before: Run, after: Run | None) -> str:
    """`keys` are the stored cells behind the two runs. With no `after`, the text says that no fix was run."""
    repro = f"python repro.py --base-url {BASE_URL}"
    runs = {"before": before} | ({"after": after} if after else {})
    columns = {f"{name} ({md.prose(server_label(run.telling))})": run.pair for name, run in runs.items()}
    parts = [
        "## Test Plan",
        "Start each server in turn, and run the reproduction against it. It exits 1 while the fault is there, "
        "and 0 when it is gone.",
    ]
    for name, run in runs.items():
        start = sections.serve_command(run) if backend_of(run.cell).starts_server else "# the deployment's own command"
        parts.append(md.block(f"# {name}\n{start}\n{repro}  # in another shell", "bash"))
    parts += [
        "## Test Result",
        f"{md.code(before.case.id)} fails {', '.join(map(md.code, before.failures))} before, "
        + ("and passes every check after." if after else "and no server among these results passes it yet."),
        sections.replies_table(before.case, columns),
    ]
    for name, run in runs.items():
        if trace := sections.trace_lines(run.pair[before.telling.stream]):
            parts.append(f"**{name.capitalize()}.** {trace}")
    if after and keys[1]:
        parts += _other_cases(survey, keys[0], keys[1], before.case.id)
    parts.append(f"Evidence: evalkit's `{before.cell.backend}` backend. {evidence_of(before.telling)}")
    return "\n\n".join(filter(None, parts)) + "\n"
