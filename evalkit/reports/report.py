"""Writes a results folder's report: one HTML file that works offline, and the same as Markdown and CSV."""

import hashlib
import json
import shlex
from pathlib import Path
from typing import Any

from evalkit.analysis.grouping import verdict_grid
from evalkit.backends import evidence_of
from evalkit.core import InputError, counted, listed
from evalkit.paths import write_atomically
from evalkit.redaction import redact_value
from evalkit.reports import figures, notebooks
from evalkit.reports import markdown as md
from evalkit.reports.findings import Finding, findings
from evalkit.reports.page_data import page_data
from evalkit.reports.pages import PAGE_FILES, page_style, rendered
from evalkit.reports.sentences import server_label
from evalkit.reports.spreadsheet import write_csv
from evalkit.reports.survey import Survey
from evalkit.store.folder import ResultsFolder

_MOST_MARKDOWN_CASES = 100


def write_report(folder: str | Path, out: str | Path | None = None, *, withhold_prompts: bool = False) -> Path:
    """Writes `report.html`, `report.md`, `figures/` and `trials.csv` to `out`, or to the folder. Returns the first."""
    results = ResultsFolder(folder)
    target = Path(out).expanduser() if out else results.path
    if target.is_file():
        raise InputError(f"{target} is a file; a report needs a folder")
    if next(results.rows(), None) is None:
        raise InputError(f"{results.path} holds no trials")
    (target / "figures").mkdir(parents=True, exist_ok=True)
    survey = Survey(results, withhold_prompts)
    write_csv(target / "trials.csv", survey.published_rows())
    found, pictures, servers = findings(survey), figures.pictures(survey), _servers(survey)
    for name in figures.NAMES:  # an earlier report may have had more
        for kind in ("png", "svg"):
            (target / "figures" / f"{name}.{kind}").unlink(missing_ok=True)
    for picture in pictures:
        (target / "figures" / f"{picture.name}.png").write_bytes(picture.png)
        (target / "figures" / f"{picture.name}.svg").write_bytes(picture.svg)
    write_atomically(target / "report.md", _markdown(survey, found, pictures, servers))
    write_atomically(target / "report.html", _html(survey, found, pictures, servers))
    return target / "report.html"


def _overview(survey: Survey) -> str:
    trials, cases = sum(survey.counts().values()), len(survey.cases)
    return f"{counted(trials, 'trial')} of {counted(cases, 'case')} on {counted(len(survey.cells), 'server')}."


def _backends(survey: Survey) -> dict[str, str]:
    return {row.backend: evidence_of(row) for row in survey.cells.values()}


def _servers(survey: Survey) -> list[tuple[str, dict[str, str]]]:
    """For each start of a server: its name, and the facts recorded of it."""
    servers = []
    for key, row in survey.cells.items():
        for started, run in redact_value(survey.folder.cell_record(key)["runs"]).items():
            facts = {"started": started, "backend": row.backend}
            facts |= {name.replace("_", " "): _worded(value) for name, value in run.items() if value not in (None, {})}
            facts |= {"serve command": shlex.join(run["serve_command"])} if "serve_command" in run else {}
            servers.append((server_label(row, model=True), facts))
    return servers


def _worded(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} {json.dumps(item) if isinstance(item, dict) else item}" for key, item in value.items())
    return str(value)


def _html(survey: Survey, found: list[Finding], pictures: list[figures.Picture], servers: list[Any]) -> str:
    shown = [] if survey.withhold_prompts else notebooks.rendered(survey.folder.path)
    data = page_data(survey) | {"notebooks": [notebook.html for notebook in shown]}
    script = (PAGE_FILES / "report.js").read_text(encoding="utf-8")
    return rendered(
        PAGE_FILES / "report.html",
        survey=survey,
        overview=_overview(survey),
        backends=_backends(survey),
        findings=found,
        pictures=[picture for picture in pictures if picture.name != "verdicts"],
        still_matrix=[picture for picture in pictures if picture.name == "verdicts"],
        servers=servers,
        notebooks=shown,
        notebook_count=len(notebooks.notebook_paths(survey.folder.path)),
        full_count=len(data["full"]),
        style=page_style(),
        script=script,
        script_hash=hashlib.sha256(script.encode()).digest(),
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),  # so that no text can end the element
    )


def _markdown(survey: Survey, found: list[Finding], pictures: list[figures.Picture], servers: list[Any]) -> str:
    counts = listed([f"{count:,} {verdict}" for verdict, count in survey.counts().items()])
    withheld = " Prompts are withheld." if survey.withhold_prompts else ""
    parts = ["# evalkit report", f"{_overview(survey)} Verdicts: {counts}.{withheld}"]
    parts += [f"**Backend `{backend}`.** {note}" for backend, note in _backends(survey).items()]
    lines = []
    for finding in found:
        cases = f" Cases: {listed([md.code(case) for case in finding.cases])}." if finding.cases else ""
        example = f" For example: {md.code(finding.example)}" if finding.example else ""
        lines.append(f"- **{finding.verdict}:** {md.prose(finding.sentence)}{cases}{example}")
    parts += ["## Findings", "\n".join(lines), "## Verdicts"]
    cases_shown = [case.id for case in survey.cases if not case.control]
    grid = verdict_grid(survey.trials).loc[cases_shown[:_MOST_MARKDOWN_CASES]].fillna("").replace("fail", "**fail**")
    rows = [[md.code(case), *verdicts] for case, *verdicts in grid.itertuples(name=None)]
    parts.append(md.table(["case", *(md.prose(" ".join(heading)) for heading in grid.columns)], rows))
    if len(rows) < len(cases_shown):
        parts.append(f"These are the first {len(rows)} of {len(cases_shown):,} cases. `trials.csv` has them all.")
    parts.append("## Figures")
    parts += [
        f"![{md.prose(each.title)}](figures/{each.name}.png)\n([SVG](figures/{each.name}.svg))" for each in pictures
    ]
    provenance = [
        [md.prose(name), facts["backend"], facts["started"], md.prose(facts.get("versions", ""))]
        for name, facts in servers
    ]
    parts += ["## Provenance", md.table(["server", "backend", "started", "versions"], provenance)]
    return "\n\n".join(parts) + "\n"
