"""The board as programs and notebooks call it."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from evalkit.analysis.tables import Frame
from evalkit.api import names_in, results_folder
from evalkit.core import InputError
from evalkit.core.paths import write_atomically
from evalkit.core.redaction import redact_value
from evalkit.jobs.board.entries import entries_of
from evalkit.jobs.board.judging import Boarder
from evalkit.jobs.board.page import board_junit, board_page, in_brief
from evalkit.jobs.board.result import BOARD_FILE, BOARD_PAGE, FRONTENDS, JUNIT_FILE, Findings, Remark
from evalkit.jobs.concluded import Concluded
from evalkit.jobs.replaying import Replayer
from evalkit.models.sources.recipes import find_recipe, recipes_in
from evalkit.pages.html import as_html
from evalkit.pages.model import Block
from evalkit.running.sweeps.sweep import check_executor
from evalkit.servers.backends import DEFAULT_BACKEND
from evalkit.servers.builds.recipes import recipes_root, release_before
from evalkit.servers.builds.resolve import resolve_build
from evalkit.servers.processes.warm import warm_pool

NO_BUILD = "none"


class Board(Concluded[Findings]):
    _PAGE = BOARD_PAGE

    @property
    def faults(self) -> pd.DataFrame:
        """One row for each recipe and each case that does not pass on it, or that was mended."""
        found = self._findings
        lines = [{"recipe": row.recipe} | found.remarks[at].model_dump() for row in found.rows for at in row.remarks]
        frame = Frame(lines, columns=["recipe", *Remark.model_fields])
        return frame.assign(remedies=frame["remedies"].map(", or ".join))

    def _blocks(self) -> list[Block]:
        return in_brief(self._findings)


def board(
    recipes: str | Sequence[str] = (),
    build: str = "latest",
    *,
    since: str | None = None,
    frontend: str | None = None,
    out: str | Path | None = None,
    jobs: int | None = None,
    executor: str = "local",
) -> Board:
    """Tries vLLM's own recipes on `build`, and writes `board.html`, `board.json` and `junit.xml`.

    `recipes` are names such as `Qwen/Qwen3-8B`; with none, all. `since` is the build to compare with: by default the
    release before, or `"none"`. Both front ends run, unless `frontend` names one. The same `out` resumes.
    """
    check_executor(executor, jobs)
    if frontend not in (None, *FRONTENDS):
        raise InputError(f"frontend: expected python or rust, not {frontend!r}")
    root = recipes_root(build := resolve_build(build))
    named = {recipe.name: recipe for recipe in (find_recipe(name, root) for name in names_in(recipes))}
    since = None if since == NO_BUILD else resolve_build(since) if since else release_before(build)
    entries, folder = entries_of((named or recipes_in(root)).values(), bool(named)), results_folder(out)
    for stale in (BOARD_FILE, BOARD_PAGE, JUNIT_FILE):  # a board that is cut short must not leave an earlier answer
        (folder.path / stale).unlink(missing_ok=True)
    boarder = Boarder(build, since, [frontend] if frontend else FRONTENDS, Replayer(folder, jobs, executor))
    with warm_pool():
        rows = boarder.run(entries)
    trials = [row for own in boarder.trials.values() for row in own]
    found = Findings(
        build=build,
        since=since,
        recipes_of=root.name,
        backend=DEFAULT_BACKEND.name,
        servers=len({row.cell for row in trials}),
        trials=len(trials),
        rows=rows,
        remarks=boarder.remarks,
    )
    found = Findings.model_validate(redact_value(found.model_dump()))
    write_atomically(folder.path / BOARD_PAGE, as_html(board_page(found, folder.path)))
    write_atomically(folder.path / JUNIT_FILE, board_junit(found))
    write_atomically(folder.path / BOARD_FILE, found.model_dump_json() + "\n")
    return Board(folder.path, found)
