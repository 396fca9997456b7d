"""The before-and-after section for a pull request that fixes a case."""

from typing import Any

from evalkit.analysis.frames import load_trials
from evalkit.analysis.grouping import verdicts_by
from evalkit.analysis.sentences import server_label
from evalkit.core import counted
from evalkit.core.store.folder import ResultsFolder
from evalkit.jobs.issue import sections
from evalkit.jobs.issue.evidence import Run
from evalkit.jobs.issue.repro.script import BASE_URL
from evalkit.pages import markdown as md
from evalkit.servers.backends import backend_of, evidence_of

_MOST_CHANGES = 40


def _other_cases(folder: ResultsFolder, failing: str, passing: str, case_id: str) -> list[str]:
    """A fix that breaks another case must say so."""
    both: list[Any] = [verdicts_by(load_trials(folder, [key]), ["case", "case_hash"]) for key in (failing, passing)]
    before, after = (verdicts.to_dict() for verdicts in both)
    shared = [case for case in before if case in after and case[0] != case_id]
    changed = sorted((case for case in shared if before[case] != after[case]), key=lambda case: after[case] == "pass")
    if not shared:
        return []
    broken = sum(before[case] == "pass" and after[case] == "fail" for case in changed)
    summary = f"Of {counted(len(shared), 'other case')} run on both, {len(changed):,} changed"
    lines = [[md.code(case[0]), before[case], after[case]] for case in changed[:_MOST_CHANGES]]
    summary += f", and **{broken:,} went from pass to fail**." if broken else "."
    return [summary, md.table(["case", "before", "after"], lines) if lines else ""]


def pull_request_text(folder: ResultsFolder, keys: tuple[str, str | None], before: Run, after: Run | None) -> str:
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
        parts += _other_cases(folder, keys[0], keys[1], before.case.id)
    parts.append(f"Evidence: evalkit's `{before.cell.backend}` backend. {evidence_of(before.telling)}")
    return "\n\n".join(filter(None, parts)) + "\n"
