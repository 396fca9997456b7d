"""Writes a results folder's report: one HTML file that works offline, and the same as Markdown and CSV."""

from pathlib import Path

from evalkit.analysis.bugs.survey import Survey
from evalkit.core import InputError
from evalkit.core.paths import write_atomically
from evalkit.core.store.folder import ResultsFolder
from evalkit.jobs.audit.result import AUDIT_PAGE
from evalkit.jobs.hunt.summary import stored_hunt
from evalkit.jobs.report import figures
from evalkit.jobs.report.contents import Contents
from evalkit.jobs.report.page import report_page
from evalkit.jobs.report.spreadsheet import write_csv
from evalkit.pages.html import LinkedPath, as_html
from evalkit.pages.markdown import as_markdown


def write_report(
    folder: str | Path, out: str | Path | None = None, *, withhold_prompts: bool = False, show_text: bool = False
) -> Path:
    """Writes `report.html`, `report.md`, `figures/` and `trials.csv` to `out`, or to the folder. Returns the first.

    A case from a log is shown in made-up words, unless `show_text` is on.
    """
    results = ResultsFolder(folder)
    target = Path(out).expanduser() if out else results.path
    if target.is_file():
        raise InputError(f"{target} is a file; a report needs a folder")
    hunt = stored_hunt(results.path)
    if next(results.rows(), None) is None and not hunt:  # a hunt that finds nothing stores no trial
        raise InputError(f"{results.path} holds no trials")
    (target / "figures").mkdir(parents=True, exist_ok=True)
    survey = Survey(results, withhold_prompts, show_text)
    write_csv(target / "trials.csv", survey.published_rows(), show_text)
    contents = Contents(survey, hunt, target)
    for name in figures.NAMES:  # an earlier report may have had more
        for kind in ("png", "svg"):
            (target / "figures" / f"{name}.{kind}").unlink(missing_ok=True)
    for name, picture in contents.pictures.items():
        (target / "figures" / f"{name}.png").write_bytes(picture.png)
        (target / "figures" / f"{name}.svg").write_bytes(picture.svg)
    page = report_page(contents, AUDIT_PAGE if (target / AUDIT_PAGE).exists() else "")
    write_atomically(target / "report.md", as_markdown(page), show_text)
    write_atomically(target / "report.html", as_html(page), show_text)
    return LinkedPath(target / "report.html")
