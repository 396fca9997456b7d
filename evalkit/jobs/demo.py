"""The demo: the four founding reports, from their notebooks to a report and issue drafts."""

import itertools
import shutil
import subprocess
import sys
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any, NamedTuple

from evalkit.analysis.plots.matrix import verdict_matrix
from evalkit.analysis.plots.tokens import token_use
from evalkit.analysis.results import Results
from evalkit.api import load, serve, sweep
from evalkit.core import EvalkitError
from evalkit.core.paths import GIB
from evalkit.core.progress import say
from evalkit.core.store.folder import ResultsFolder
from evalkit.jobs.issue.issue import write_issue
from evalkit.jobs.report.report import write_report
from evalkit.pages.shell import draft_folder
from evalkit.running.sweeps.executors.resources import usable_cores, usable_memory
from evalkit.running.sweeps.notebooks import execute_notebook, shipped_notebook
from evalkit.servers.processes.warm import warm_pool
from evalkit.sources.loading import load_cases


class FoundingReport(NamedTuple):
    case: str  # and the name of its notebook
    build: str
    patch: str


REPORTS = (
    FoundingReport("schema-with-tools", "0.32.0", "schema-only-on-auto"),
    FoundingReport("completions-grammar", "0.32.0", "completions-skip-gate"),
    FoundingReport("harmony-structural-tag", "0.19.0", "structural-tag-skip-gate"),
    FoundingReport("tool-call-in-reasoning", "0.19.0", "promote-calls-from-reasoning"),
)
HEADLINE_CASES = [report.case for report in REPORTS] + ["schema-with-tools-loop"]
ON_BOTH_FRONT_ENDS = {"builds": "0.32.0", "frontends": ["python", "rust"], "cases": "integer-behind-ref"}
_SHORT_BLOWUP = {"turn_tokens": 256, "token_budget": 2048}
FRONT_ENDS_FOLDER = "frontends"
_MEMORY_FOR_BOTH = 12 * GIB
_ONE_DRAFT_LENGTH = {"draft_lengths": [5], "repeat": 2}  # each length takes a server


class ReproCheck(NamedTuple):
    """The exit status of an issue's repro.py, against the broken server and the patched one."""

    report: FoundingReport
    broken: int
    patched: int

    @property
    def holds(self) -> bool:
        return (self.broken, self.patched) == (1, 0)


def run_demo(out: Path) -> tuple[Results, list[ReproCheck]]:
    """Returns the trials of the headline cases, and how each issue's repro.py did."""
    folder = ResultsFolder.create(out.absolute())
    # Reports on different builds share no server, so they run side by side where there is room.
    lanes = [list(reports) for _, reports in itertools.groupby(REPORTS, lambda report: report.build)]
    at_once = len(lanes) if usable_cores() > 1 and usable_memory() >= _MEMORY_FOR_BOTH else 1
    with folder.locked(), warm_pool(), ThreadPool(at_once) as threads:
        checks = threads.map(lambda reports: [_reproduce(report, folder) for report in reports], lanes, chunksize=1)
        say("Writing the summary and the report")
        _execute("summary", folder, {"folder": str(folder.path), "cases": HEADLINE_CASES})
        headlines = load(folder.path).where(case=HEADLINE_CASES)
        verdict_matrix(headlines, "Four faults, and their fixes, on official vLLM").savefig(folder.path / "matrix.png")
        token_use(headlines).savefig(folder.path / "tokens.png")
        write_report(folder.path)
        shutil.copyfile(folder.path / "figures" / "acceptance.png", folder.path / "acceptance.png")
    return headlines, list(itertools.chain(*checks))


def _reproduce(report: FoundingReport, folder: ResultsFolder) -> ReproCheck:
    say(f"{report.case}: on vLLM {report.build}, with its patch off and on")
    _execute(report.case, folder, {"build": report.build, "out": str(folder.path)})
    _stop_on_errors(load(folder.path).where(case=report.case))
    if report is REPORTS[0]:  # while its builds are still warm
        say(f"{report.case}: a short, scripted form of its token blowup")
        _execute("blowup", folder, _SHORT_BLOWUP | {"out": str(folder.path)})
        say("One case on both of vLLM's front ends")
        sweep(ON_BOTH_FRONT_ENDS, folder.path / FRONT_ENDS_FOLDER, jobs=1)
        say("Acceptance by draft position, with and without a grammar")
        _execute("acceptance", folder, _ONE_DRAFT_LENGTH | {"build": report.build, "out": str(folder.path)})
    say(f"{report.case}: its issue draft, whose repro.py then meets both servers")
    issue = write_issue(folder.path, report.case, draft_folder(folder.path, report.case), build=report.build)
    repro = issue.with_name("repro.py")
    return ReproCheck(report, _status(repro, report, []), _status(repro, report, [report.patch]))


def _execute(name: str, folder: ResultsFolder, parameters: dict[str, Any]) -> None:
    execute_notebook(shipped_notebook(name), folder.path / "notebooks" / f"{name}.ipynb", parameters)


def _stop_on_errors(results: Results) -> None:
    for trial in results.where(verdict="error").trials.head(1).to_dict("records"):
        raise EvalkitError(f"{trial['case']} could not be run on {trial['build']}: {trial['reason']}")


def _status(repro: Path, report: FoundingReport, patches: list[str]) -> int:
    with serve(report.build, load_cases(report.case)[0].model, patches=patches) as server:
        command = [sys.executable, "-I", str(repro), "--base-url", server.base_url]
        return subprocess.run(command, capture_output=True).returncode
