"""A pull request that fixes a case, under the headings of vLLM's template."""

import re
import shlex
from collections import Counter

from evalkit.analysis.bugs.survey import Survey
from evalkit.analysis.compare.change import change_of
from evalkit.analysis.sentences import server_label
from evalkit.core import counted, overall
from evalkit.core.redaction import redactor
from evalkit.formats import Patch, load_patches
from evalkit.jobs.issue import sections
from evalkit.jobs.issue.duplicates import duplicates_text
from evalkit.jobs.issue.evidence import Run
from evalkit.jobs.issue.issue_text import Draft, title
from evalkit.jobs.issue.repro.parser_test import ParserTest
from evalkit.jobs.issue.repro.script import BASE_URL
from evalkit.pages import markdown as md
from evalkit.servers.backends import backend_of, evidence_of

_MOST_CHANGES = 40
_BEFORE_YOU_SUBMIT = (
    "Before you submit: vLLM takes no pull request that a person has not read line by line. "
    "Commit with `git commit -s`. If a model helped, name it in a Co-authored-by trailer."
)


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


def fix_of(before: Run, after: Run | None, test: ParserTest | None) -> str:
    """The patches that make the difference, as one diff for a checkout. One that brings no test gets the parser's."""
    version = before.provenance.get("versions", {}).get("vllm", "0")
    diffs = [text.rstrip("\n") + "\n" for patch in _patches(before, after) if (text := patch.diff_for(version))]
    if diffs and test and not _tests_in("".join(diffs)):
        path, lines = f"tests/parser/{test.file}", test.source.splitlines()
        diffs.append(
            f"--- /dev/null\n+++ b/{path}\n@@ -0,0 +1,{len(lines)} @@\n" + "".join(f"+{line}\n" for line in lines)
        )
    return redactor().text("".join(diffs), content=True)


def _patches(before: Run, after: Run | None) -> list[Patch]:
    is_same_build = after and after.cell.build == before.cell.build
    return (
        load_patches(name for name in after.cell.patches if name not in before.cell.patches)
        if after and is_same_build
        else []
    )


def _tests_in(diff: str) -> list[str]:
    return re.findall(r"(?m)^\+\+\+ b/(tests/\S+)", diff)


def pull_request_text(draft: Draft, keys: tuple[str, str | None], fix: str) -> str:
    """`keys` are the stored cells behind the two runs. With no passing run, the text says that no fix was run."""
    before, after, survey = draft.run, draft.passing, draft.history.survey
    repro, patches = f"python repro.py --base-url {BASE_URL}", _patches(before, after)
    runs = {"before": before} | ({"after": after} if after else {})
    columns = {f"{name} ({md.prose(server_label(run.telling))})": run.pair for name, run in runs.items()}
    changes = [f"- {md.prose(patch.title or patch.id)}." for patch in patches]
    changes += [f"- Adds {md.code(path)}." for path in _tests_in(fix)]
    parts = [
        f"# {title(before, '[Bugfix]').replace(': ', ' ', 1)}",
        "### Motivation",
        md.prose(before.case.notes or before.case.title, 600),
        duplicates_text(before),
        "### Modifications",
        "\n".join(changes) + "\n\nThey are in `fix.diff`." * bool(fix) or "Describe your change here.",
        "### Result",
        "Start each server in turn, and run the reproduction against it. It exits 1 while the fault is there, "
        "and 0 when it is gone.",
    ]
    for name, run in runs.items():
        start = sections.serve_command(run) if backend_of(run.cell).starts_server else "# the deployment's own command"
        parts.append(md.block(f"# {name}\n{start}\n{repro}  # in another shell", "bash"))
    parts += [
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
    if tests := _tests_in(fix):
        parts.append(
            f"Run {md.code(shlex.join(['pytest', *tests]))} before and after, and paste both summary lines here."
        )
    is_assisted = any(patch.assisted for patch in patches)
    parts += [
        f"- [{'x' if is_assisted else ' '}] AI assistance was used during the creation of this PR.",
        "A language model helped to write this fix and its test." * is_assisted,
        _BEFORE_YOU_SUBMIT,
    ]
    return "\n\n".join(filter(None, parts)) + "\n"
