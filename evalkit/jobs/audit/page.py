"""An audit as one page, with no script."""

from pathlib import Path

from evalkit.analysis.sentences import upstream_url
from evalkit.core import listed
from evalkit.jobs.audit import wording
from evalkit.jobs.audit.result import Findings, Lists
from evalkit.jobs.report.contrast import marked_against
from evalkit.pages.html import page_style, rendered
from evalkit.pages.shell import draft_line


def page(findings: Findings, folder: Path) -> str:
    return rendered(
        Path(__file__).with_name("page.html"),
        findings=findings,
        words=wording,
        columns=list(Lists.model_fields),
        some=lambda names, most=12: listed(list(map(str, names)), most),
        draft_command=lambda case, build: draft_line(folder, case, build.partition(" +")[0]),
        marked_against=marked_against,
        link=upstream_url,
        style=page_style(),
    )
