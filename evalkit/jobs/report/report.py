"""Writes a results folder's report: one HTML file that works offline, and the same as Markdown and CSV."""

import hashlib
import json
from pathlib import Path

from evalkit.core import InputError
from evalkit.core.paths import write_atomically
from evalkit.core.store.folder import ResultsFolder
from evalkit.jobs.report import figures, notebooks
from evalkit.jobs.report.contents import Contents
from evalkit.jobs.report.hunts import stored_hunt
from evalkit.jobs.report.markdown_report import markdown_report
from evalkit.jobs.report.page_data import page_data
from evalkit.jobs.report.spreadsheet import write_csv
from evalkit.jobs.report.survey import Survey
from evalkit.pages.html import AUDIT_PAGE, PAGE_FILES, page_style, rendered

_SCRIPTS = ("common.js", "matrix.js", "trial.js", "address.js")


def write_report(folder: str | Path, out: str | Path | None = None, *, withhold_prompts: bool = False) -> Path:
    """Writes `report.html`, `report.md`, `figures/` and `trials.csv` to `out`, or to the folder. Returns the first."""
    results = ResultsFolder(folder)
    target = Path(out).expanduser() if out else results.path
    if target.is_file():
        raise InputError(f"{target} is a file; a report needs a folder")
    hunt = stored_hunt(results.path)
    if next(results.rows(), None) is None and not hunt:  # a hunt that finds nothing stores no trial
        raise InputError(f"{results.path} holds no trials")
    (target / "figures").mkdir(parents=True, exist_ok=True)
    survey = Survey(results, withhold_prompts)
    write_csv(target / "trials.csv", survey.published_rows())
    contents = Contents(survey, hunt, target)
    for name in figures.NAMES:  # an earlier report may have had more
        for kind in ("png", "svg"):
            (target / "figures" / f"{name}.{kind}").unlink(missing_ok=True)
    for name, picture in contents.pictures.items():
        (target / "figures" / f"{name}.png").write_bytes(picture.png)
        (target / "figures" / f"{name}.svg").write_bytes(picture.svg)
    write_atomically(target / "report.md", markdown_report(contents))
    write_atomically(target / "report.html", _html(contents, target))
    return target / "report.html"


def _html(contents: Contents, target: Path) -> str:
    survey = contents.survey
    shown = [] if survey.withhold_prompts else notebooks.rendered(survey.folder.path)
    data = page_data(survey, contents.details) | {"notebooks": [notebook.html for notebook in shown]}
    script = "\n".join((PAGE_FILES / name).read_text(encoding="utf-8") for name in _SCRIPTS)
    return rendered(
        PAGE_FILES / "report.html",
        survey=survey,
        contents=contents,
        audit_page=AUDIT_PAGE if (target / AUDIT_PAGE).exists() else "",
        notebooks=shown,
        notebook_count=len(notebooks.notebook_paths(survey.folder.path)),
        style=page_style(),
        script=script,
        script_hash=hashlib.sha256(script.encode()).digest(),
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),  # so that no text can end the element
    )
