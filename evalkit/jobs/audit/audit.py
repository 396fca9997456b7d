"""The audit as programs and notebooks call it."""

import contextlib
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from evalkit.analysis.frames import build_order
from evalkit.analysis.tables import Blocks, Frame, Shown
from evalkit.api import names_in, results_folder
from evalkit.core import Cell, InputError
from evalkit.core.notebook import in_notebook
from evalkit.core.paths import is_private, keep_private, write_atomically
from evalkit.core.store.folder import CELLS, MANIFEST
from evalkit.formats import catalog_files, portable_patch
from evalkit.jobs.audit.auditor import Auditor
from evalkit.jobs.audit.page import audit_page, in_brief, request_table
from evalkit.jobs.audit.result import AUDIT_FILE, AUDIT_PAGE, Findings, RequestRow
from evalkit.jobs.concluded import Concluded
from evalkit.jobs.replaying import Replayer, Side
from evalkit.models.profile import load_model
from evalkit.pages.html import as_html
from evalkit.pages.model import Block
from evalkit.running.sweeps.sweep import check_executor
from evalkit.servers.builds.resolve import expand_builds
from evalkit.servers.cells import make_cell
from evalkit.servers.processes.warm import warm_pool
from evalkit.sources.catalog_bugs import pinned_parsers
from evalkit.sources.traffic.cases import CaseMaker
from evalkit.sources.traffic.files import Logs
from evalkit.sources.traffic.reading import Log

_MOST_KEPT_WARM = 2  # builds; each holds its imports in memory


class Audit(Concluded[Findings]):
    _PAGE = AUDIT_PAGE

    @property
    def requests(self) -> pd.DataFrame:
        """One row a request: its outcome on the best of the builds, the cause, and the field before and after."""
        return Frame(self._findings.outcomes, columns=list(RequestRow.__annotations__)).astype(object).fillna("")

    def table(self) -> Shown:
        """The same for reading, with the differences marked."""
        return Blocks(list(request_table(self._findings)))

    def _blocks(self) -> list[Block]:
        return in_brief(self._findings, in_notebook())


def audit(
    logs: Logs,
    model: str | Path,
    start: str | None = None,
    end: str | Sequence[str] = (),
    *,
    to_model: str | Path | None = None,
    frontend: str | None = None,
    to_frontend: str | None = None,
    out: str | Path | None = None,
    patches: str | Path | Sequence[str | Path] = (),
    spec: int | None = None,
    options: dict[str, Any] | None = None,
    served_model: str | None = None,
    fields: dict[str, str] | None = None,
    show_text: bool = False,
    replay_all: bool = False,
    known_bugs: bool = True,
    remedies: bool = True,
    jobs: int | None = None,
    executor: str = "local",
) -> Audit:
    """Replays logged traffic on `start` and on each build or range of `end`, and writes `audit.json` and `audit.html`.

    `to_model`, `to_frontend` and `patches` go on the builds of `end`, and `frontend`, `spec` and `options` on all.
    A build that is left out is the one that its model's image names. The same `out` resumes.
    `fields` say where a JSON log keeps what. The examples have made-up words, unless `show_text` is on.
    """
    check_executor(executor, jobs)
    shared = {"spec": spec, "options": options, "frontend": frontend}
    cell = _cell(model, start, "--from", shared)  # may fetch a tokenizer
    log, patched = Log(logs, cell.model, fields), tuple(dict.fromkeys(map(portable_patch, names_in(patches))))
    named = [part for name in names_in(end) for part in (name.split(",") if re.fullmatch(r"[\w.,]+", name) else [name])]
    if not (builds := sorted(expand_builds(filter(None, named)), key=build_order)):
        if not (to_model or to_frontend or patched):
            raise InputError("--to: name a build")
        builds = [(to_model and load_model(to_model).build) or cell.build]
    changes = {"frontend": to_frontend or frontend, "patches": patched} | (
        {} if to_model else {"options": cell.options}
    )
    cells = [_cell(to_model or model, build, "--to", shared | changes) for build in builds]
    sides = [Side.of(each, "with its new line" * (each.model != cell.model)) for each in cells]
    is_new = not (out and Path(out).expanduser().exists())
    baseline, folder = Side.of(cell), results_folder(out)
    private = show_text or any(map(is_private, log.paths))
    if private:  # a folder that was there already may hold the user's own files
        (folder.path / CELLS).mkdir(exist_ok=True)
        for path in [folder.path] if is_new else [folder.path / CELLS, folder.path / MANIFEST]:
            keep_private(path)
    sides = [baseline, *([side for side in sides if side != baseline] or sides)]  # a range may start at today's build
    replayer = Replayer(folder, jobs, executor)
    for stale in (AUDIT_FILE, AUDIT_PAGE):  # an audit that is cut short must not leave an earlier answer
        (folder.path / stale).unlink(missing_ok=True)
    with (
        warm_pool() if len(sides) <= _MOST_KEPT_WARM else contextlib.nullcontext(),
        contextlib.closing(CaseMaker(cell.model, catalog_files("cases"))) as maker,
    ):
        findings = Auditor(log, cell, sides, replayer, maker, replay_all, show_text).run(
            known_bugs, remedies, served_model
        )
    write_atomically(folder.path / AUDIT_PAGE, as_html(audit_page(findings, folder.path)), private)
    write_atomically(folder.path / AUDIT_FILE, json.dumps(findings.model_dump(), indent=1) + "\n", private)
    if private:
        keep_private(folder.path if is_new else folder.path / CELLS)
    return Audit(folder.path, findings)


def _cell(model: str | Path, build: str | None, flag: str, axes: dict[str, Any]) -> Cell:
    if not (build := build or load_model(model).build):
        raise InputError(f"{flag} is needed, since the model's source names no release of vllm/vllm-openai")
    cell = make_cell(None, "audit", build=build, model=str(model), **axes)
    return cell.model_copy(update={"options": pinned_parsers(cell) | cell.options})
