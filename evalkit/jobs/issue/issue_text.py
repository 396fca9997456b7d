"""The body of an issue, under the headings of vLLM's bug template: one screen, and the rest behind folds."""

import re
import shlex
from typing import NamedTuple

from evalkit.analysis.compare.change import failures_of
from evalkit.analysis.sentences import capitalised, circumstances, modes, server_label, source_line_url, symptom_of
from evalkit.core import Cell
from evalkit.jobs.issue import sections
from evalkit.jobs.issue.duplicates import duplicates_text
from evalkit.jobs.issue.environment import in_short
from evalkit.jobs.issue.evidence import CaseHistory, Run, attachment_name
from evalkit.jobs.issue.explanation import Explanation
from evalkit.jobs.issue.repro.claims import Claim
from evalkit.jobs.issue.triggers import trigger_in_words
from evalkit.models.profile import load_model
from evalkit.pages import markdown as md
from evalkit.servers.backends import backend_of, evidence_of
from evalkit.servers.builds.names import parse_build
from evalkit.servers.worker.branches import Branch

MOST_BYTES = 7_900
_SHOWN = 260  # characters of a value


class Fold(NamedTuple):
    """Its file always lies beside the issue. The body holds a copy while there is room."""

    file: str
    content: str
    summary: str
    language: str = ""  # none for Markdown

    @property
    def text(self) -> str:
        return md.collapsed(self.summary, md.block(self.content, self.language) if self.language else self.content)


class Draft(NamedTuple):
    history: CaseHistory
    key: str  # the stored cell that `run` stands for
    run: Run
    passing: Run | None
    claim: Claim | None
    explanation: Explanation
    notes: list[str]  # how the case was changed


def issue_body(draft: Draft, repro: str, environment: str) -> tuple[str, dict[str, str], list[str]]:
    """The body, the files that go with it, and those of them that the body lacks."""
    folds = [fold for fold in _folds(draft, repro) if fold.content]
    screen, kept = _first_screen(draft, environment), list[Fold]()

    def body(shown: list[Fold]) -> str:
        attached = [md.code(fold.file) for fold in folds if fold not in shown]
        last = f"Attached: {', '.join(attached)}." if attached else ""
        return "\n\n".join(filter(None, [*screen, *(fold.text for fold in shown), last])) + "\n"

    for fold in folds:
        kept += [fold] if len(body([*kept, fold]).encode(errors="backslashreplace")) <= MOST_BYTES else []
    files = {fold.file: fold.content for fold in folds} | {"environment.txt": environment}
    return body(kept), files, [fold.file for fold in folds if fold not in kept]


def title(run: Run, tag: str = "[Bug]") -> str:
    """The harm, its trigger, and where."""
    case, trial = run.case.as_document(), run.telling
    flags = ("--reasoning-parser", "--tool-call-parser") if case["request"].get("tools") else ("--reasoning-parser",)
    parsers = dict.fromkeys(filter(None, map(run.served_with, flags)))
    context = [f"/v1{run.case.api.path}", *(each for each in circumstances(trial, case) if each != "tool_choice=auto")]
    context += ["streamed"] if all(failure.stream for failure in failures_of(run.pair)) else []
    context += [f"{'/'.join(parsers)} {'parsers' if len(parsers) > 1 else 'parser'}"] if parsers else [trial.model]
    triggers = trigger_in_words(run.case, load_model(run.cell.model))
    harm = capitalised(symptom_of(run.pair)) + f" when {triggers}" * bool(triggers)
    tags = tag + "[Rust Frontend]" * (trial.frontend == "rust")
    return f"{tags}: {md.prose(harm)} ({md.prose(', '.join(context), 150)})"


def _first_screen(draft: Draft, environment: str) -> list[str]:
    run, trial, case = draft.run, draft.run.telling, draft.run.case
    versions = ", ".join(f"{name} {version}" for name, version in run.provenance.get("versions", {}).items())
    how = modes(failure.stream for failure in failures_of(run.pair))
    how += f", in {run.failed_repeats} of {run.repeats} tries" if run.repeats > 1 else ""
    opening = f"On vLLM {md.prose(server_label(trial), 200)}, {md.prose(symptom_of(run.pair))} ({how})."
    is_reference = re.fullmatch(r"[\w.-]+/[\w.-]+#\d+|https://github\.com/[\w./-]+", case.upstream)
    related = f"Related: {case.upstream[:200] if is_reference else md.prose(case.upstream, 100)}" * bool(case.upstream)
    return [
        f"# {title(run)}",
        "### Your current environment",
        md.prose(versions, 300) or "The server did not tell its version.",
        md.collapsed("The output of <code>python collect_env.py</code>", md.block(in_short(environment), "text")),
        "### 🐛 Describe the bug",
        " ".join(filter(None, [opening, sections.first_bad_build(draft.history, draft.key), related])),
        _expected_and_got(run, draft.claim),
        _cause(draft),
        _command(run),
        duplicates_text(run),
        " ".join([f"Evidence: evalkit's `{trial.backend}` backend.", _evidence(run), *draft.notes]),
    ]


def _expected_and_got(run: Run, claim: Claim | None) -> str:
    if claim is None:
        check, problem = next(iter(run.telling.failures.items()))
        wanted = md.prose(run.case.title, _SHOWN) or f"The check {md.code(check)} holds"
        return md.table(["expected", "got"], [[wanted, md.code(problem, _SHOWN)]])
    names = ["got, streamed" if stream else "got, plain" for stream in claim.modes]
    got = claim.values_in_words(run.pair)
    return md.table(["expected", *names], [[md.code(text, _SHOWN) for text in (claim.in_words, *got)]])


def _cause(draft: Draft) -> str:
    run, (suspects, _, good) = draft.run, draft.explanation
    notes = run.case.rust_notes if run.telling.frontend == "rust" else run.case.notes
    lines = [f"**Cause.** {md.prose(notes, 600)}"] if notes else []
    if suspects:
        start = "" if lines else "**Cause.** "
        lines += ["", f"{start}Most suspect, of the lines where it parts from requests that pass:"]
    for suspect in suspects:
        place, link = md.code(f"{suspect.branch.file}:{suspect.branch.line}"), _link(suspect.branch, run.cell)
        changed = f", which differs from {md.prose(good, 80)}" if suspect.is_changed else ""
        lines.append(f"- {f'[{place}]({link})' if link else place} in {md.code(suspect.branch.function)}{changed}")
    if draft.passing and draft.passing.cell.build == run.cell.build:
        good_side = draft.passing.telling
        frontend = f", with the {good_side.frontend.capitalize()} front end" * (
            good_side.frontend != run.telling.frontend
        )
        lines += ["", f"It passes on {md.prose(server_label(good_side), 200)}{frontend}."]
    return "\n".join(lines).strip()


def _link(branch: Branch, cell: Cell) -> str | None:
    """A patched build's lines are not upstream's."""
    name = parse_build(cell.build)
    revision = {"release": f"v{name.target}", "nightly": name.target}.get(name.kind)
    return source_line_url(revision, branch.file, branch.line) if revision and not cell.patches else None


def _command(run: Run) -> str:
    backend, check = backend_of(run.cell), "python repro.py  # exits 1 while the fault is there, and 0 once it is gone"
    if run.needs_own_server:
        patches = [word for name in run.cell.patches for word in ("--patch", attachment_name(name, "patch"))]
        line = check.replace("python repro.py", shlex.join(["python", "repro.py", *patches]))
        return md.block(f"# It starts vLLM itself, to see its CPU time and its log.\n{line}", "bash")
    if not backend.starts_server:
        return md.block(
            f"# with --base-url for the deployment, whose serve command evalkit does not know\n{check}", "bash"
        )
    start = sections.serve_command(run) if backend.has_own_worker else sections.vllm_command(run).replace(" \\\n ", "")
    return md.block(f"{start if len(start) < 1200 else 'sh vllm-serve.sh'}\n# and in another shell\n{check}", "bash")


def _evidence(run: Run) -> str:
    is_stand_in = str(run.telling.tokenizer).startswith("stand-in")
    return evidence_of(run.telling) + (" The tokenizer is a stand-in with this family's markers." * is_stand_in)


def _folds(draft: Draft, repro: str) -> list[Fold]:
    """The most useful first."""
    run, passing, test = draft.run, draft.passing, draft.explanation.parser_test
    failures = "\n".join(f"- {md.code(check)}: {md.code(problem, 500)}" for check, problem in run.failures.items())
    trace = sections.trace_lines(run.telling)
    if passing and (good := sections.trace_lines(passing.pair[run.telling.stream])) not in ("", trace):
        trace += f"\n\nOn {md.prose(server_label(passing.telling))}, where it passes: {good}"
    details = [sections.replies_table(run.case, {"observed": run.pair}), failures]
    details += [sections.controls_table(run)] if run.case.controls else []
    tried = "It fails here, and passes with the fix" if passing else "It fails here; no fix was at hand to try"
    return [
        Fold("repro.py", repro, "<code>repro.py</code>", "python"),
        Fold("traceback.txt", run.telling.traceback, "The traceback", "text"),
        Fold("replies.md", "\n\n".join(details), "Both replies, the checks that failed, and the controls"),
        Fold("builds.md", sections.builds_table(draft.history), "Builds and patches that were tried"),
        *([Fold(test.file, test.source, f"A test of the parser alone. {tried}", "python")] if test else []),
        Fold("trace.md", trace, "What the model wanted, and what the grammar allowed"),
        Fold("vllm-serve.sh", sections.vllm_command(run), "The exact <code>vllm serve</code> command", "bash"),
        Fold("request.sh", sections.curl_command(run), "The request, for <code>curl</code>", "bash"),
    ]
