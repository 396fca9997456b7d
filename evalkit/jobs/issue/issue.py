"""Writes the folder for one upstream issue. It posts nothing."""

import dataclasses
import json
from pathlib import Path
from typing import Any

from evalkit.core import EvalkitError, InputError
from evalkit.core.paths import write_atomically
from evalkit.core.progress import say
from evalkit.core.redaction import redact, redact_value, redactor
from evalkit.core.store.folder import ResultsFolder
from evalkit.formats import SUFFIXES, Case, load_patch, write_document
from evalkit.jobs.issue.environment import environment
from evalkit.jobs.issue.evidence import CaseHistory, Run, attachment_name
from evalkit.jobs.issue.explanation import Explanation
from evalkit.jobs.issue.explanation import explain as explained
from evalkit.jobs.issue.issue_text import Draft, issue_body
from evalkit.jobs.issue.pull_request import fix_of, pull_request_text
from evalkit.jobs.issue.repro.claims import claim_of
from evalkit.jobs.issue.repro.script import repro_script
from evalkit.jobs.issue.rerun import run_again
from evalkit.models.profile import load_model
from evalkit.pages.html import LinkedPath
from evalkit.pages.withholding import Withholder
from evalkit.servers.backends import backend_of
from evalkit.servers.processes.warm import warm_pool
from evalkit.sources.loading import load_cases

_SHRUNK = "The case was cut down for as long as it failed alike; the builds were tried with the whole case."
_REPLACED = "The case comes from a log. Its words were replaced, and it was then seen to fail in the same way."
_WRITTEN_FILE = ".written.json"  # so that the next draft removes this one's attachments, and nothing else


def write_issue(
    folder: str | Path,
    case: str | Path,
    out: str | Path | None = None,
    *,
    build: str | None = None,
    model: str | None = None,
    frontend: str | None = None,
    shrink: bool | None = None,
    url: str | None = None,
    withhold_prompts: bool = False,
    replace_texts: bool = True,
    explain: bool | None = None,
) -> Path:
    """Writes `issue.md`, `repro.py`, `case.yaml` and `pull-request.md` to `out`, or `folder/issue`. Returns the first.

    `build`, `model` and `frontend` choose among the servers on which the case failed. Shrinking starts servers
    again, so by default it is done on the scripted and cpu backends only.
    A deployment needs its `url` for it.
    `explain` looks for suspect lines and tries a test of the parser alone; by default, wherever it shrinks on a CPU.
    A case from a log or a recording has its texts replaced, and must then still fail, unless `replace_texts` is off.
    """
    results = ResultsFolder(folder)
    target = Path(out).expanduser() if out else results.path / "issue"
    if target.is_file():
        raise InputError(f"{target} is a file; an issue needs a folder")
    is_file = Path(case).suffix.lower() in SUFFIXES and Path(case).expanduser().is_file()
    history = CaseHistory(results, load_cases(Path(case))[0].id if is_file else str(case))
    key = history.failing_cell(build, model, frontend)
    passing_key = history.passing_cell(key)
    failing, passing = history.run(key), history.run(passing_key) if passing_key else None
    if failing.case.scenario:
        raise InputError(f"{failing.case.id} is a scenario, which sends requests of its own that no issue can repeat")
    backend = backend_of(failing.cell)
    if (url or shrink) and backend.starts_server == bool(url):
        raise InputError("--url goes with a failure on the url backend, and shrinking one needs it")
    if explain and not backend.has_own_worker:
        raise InputError(f"--explain needs a server that evalkit runs on a CPU, and not the {backend.name} backend")
    whole, notes = failing.case, []
    is_private, replace_texts = whole.is_from_log and not replace_texts, whole.is_from_log and replace_texts
    if replace_texts and not failing.scripted:
        raise InputError(
            f"no draft of {whole.id} was written: it comes from a log, and real weights would not write the same for "
            "other words. Run `evalkit record` and draft from that, or quote your log with --no-replace-texts"
        )
    if is_private and not withhold_prompts:
        say("Note: this draft quotes your log; read it before you post it")
    withholder = Withholder(whole.as_document()) if withhold_prompts else None
    # A scripted model does not read its prompt, so the case can be tried as it will be published.
    blank = _withheld(failing, withholder).case if withholder else whole
    to_try = blank if _has_same_answer(failing, blank) else whole
    shrink = bool(url or backend.has_own_worker) if shrink is None else shrink
    if shrink or replace_texts:
        try:
            with warm_pool():
                redone = run_again(failing, passing, to_try, url, shrink=shrink, replace_texts=replace_texts)
        except EvalkitError as error:
            if replace_texts:
                hint = "--no-replace-texts drafts it with your log's own texts"
                raise EvalkitError(f"no draft of {whole.id} was written, since {error}; {hint}") from None
            say(f"Note: {whole.id} is reported as it was stored, since {redact(str(error))}")
            notes.append("The case is given as it was stored: evalkit could not repeat the failure to shrink it.")
        else:
            failing, passing = redone.failing, redone.passing
            notes += [_SHRUNK] if redone.is_smaller else []
            if replace_texts:
                notes.append(_REPLACED + (f" Its {redone.kept} are as they were." if redone.kept else ""))
                history.forget_reasons()
    in_doubt = []
    if withholder:
        tried = failing
        failing, passing = _withheld(failing, withholder), passing and _withheld(passing, withholder)
        history.rows = {cell: [withholder.row(row) for row in rows] for cell, rows in history.rows.items()}
        # If the case never ran without its prompts, repro.py may pass only because they are gone, so it must not
        # exit 0. It may also fail only for that reason, if what is expected rests on them, and then must not exit 1.
        if failing.case != tried.case:
            expects = any(check.startswith("expect.") for check in failing.failures)
            in_doubt = [0, 1] if expects and not _has_same_answer(tried, failing.case) else [0]
        notes.append("Prompts are withheld. The fault may need them." if in_doubt else "Prompts are withheld.")
    claim, portable, explanation = claim_of(failing, passing), _portable(failing.case.as_document()), Explanation()
    is_on_rust = failing.telling.frontend == "rust"  # whose lines are not measured, and whose parsers are not Python's
    if (shrink and backend.has_own_worker if explain is None else explain) and not (in_doubt or is_on_rust):
        explanation = explained(failing, passing, claim, history.neighbour(key))
    draft = Draft(history, key, failing, passing, claim, explanation, notes)
    body, folds, attachments = issue_body(draft, repro_script(failing, claim, portable, in_doubt), environment(failing))
    files: dict[str, Any] = _own_files(failing) | (_own_files(passing) if passing else {}) | folds
    files |= {"case.yaml": portable, "issue.md": body}
    fix = fix_of(failing, passing, explanation.parser_test)
    files |= {"fix.diff": fix} if fix else {}
    files["pull-request.md"] = pull_request_text(draft, (key, None if replace_texts else passing_key), fix)
    _replace_files(target, files, is_private)
    if attachments:
        say(f"The text stays under 8 KB, so attach these by hand: {', '.join(attachments)}")
    return LinkedPath(target / "issue.md")


def _has_same_answer(run: Run, blank: Case) -> bool:
    return run.scripted and (run.case.script, run.case.expect) == (blank.script, blank.expect)


def _withheld(run: Run, withholder: Withholder) -> Run:
    trials = {name: [withholder.trial(trial) for trial in pair] for name, pair in run.trials.items()}
    return dataclasses.replace(run, case=Case.model_validate(withholder.case(run.case.as_document())), trials=trials)


def _portable(case: dict[str, Any]) -> dict[str, Any]:
    controls = {"controls": [_portable(control) for control in case["controls"]]} if "controls" in case else {}
    return case | {"model": attachment_name(case["model"], "model")} | controls


def _own_files(run: Run) -> dict[str, Any]:
    """The user's own profile and patches, which the serve command names and a maintainer lacks."""
    files: dict[str, Any] = {}
    if (name := attachment_name(run.cell.model, "model")) != run.cell.model:
        profile = load_model(run.cell.model)
        document = profile.model_dump(mode="json", exclude_defaults=True, exclude={"extends"})
        if template := profile.template_text():
            files[template_name := name.replace(".yaml", ".jinja")] = redactor().text(template, content=True)
            for holder in (document, document.get("stand_in", {})):
                holder.update({"chat_template": template_name} if "chat_template" in holder else {})
        files[name] = redact_value(document)
    for source in run.cell.patches:
        if (name := attachment_name(source, "patch")) != source:
            patch = load_patch(source)
            files[name] = redact_value({"id": patch.id, "options": patch.options})
            if diff := patch.diff_for(run.provenance["versions"]["vllm"]):
                files[diff_name := name.replace(".yaml", ".diff")] = redactor().text(diff, content=True)
                files[name]["variants"] = [{"diff": diff_name}]
    return files


def _replace_files(target: Path, files: dict[str, Any], private: bool) -> None:
    listing = target / _WRITTEN_FILE
    earlier = json.loads(listing.read_bytes()) if listing.exists() else []
    for name in set(files) - {*earlier, "issue.md", "repro.py"}:
        if (target / name).exists():
            raise InputError(f"{target / name} is not from an earlier draft, and would be lost; choose another --out")
    write_atomically(listing, json.dumps(sorted({*earlier, *files})))  # in case this is cut short
    for name, content in files.items():
        if isinstance(content, str):
            write_atomically(target / name, content.encode(errors="backslashreplace").decode(), private)
        else:
            write_document(target / name, content, private)
    for name in set(earlier) - set(files):
        (target / Path(name).name).unlink(missing_ok=True)
    write_atomically(listing, json.dumps(sorted(files)))
