"""An audit as one page, with no script."""

import re
import shlex
from pathlib import Path

from evalkit.auditing import wording
from evalkit.auditing.result import Findings, Lists
from evalkit.core import listed
from evalkit.reports.pages import page_style, rendered


def page(findings: Findings, folder: Path) -> str:
    def draft_command(case: str, build: str) -> str:
        where = folder.resolve()
        name = str(where.relative_to(Path.cwd())) if where.is_relative_to(Path.cwd()) else where.name
        return shlex.join(["evalkit", "issue", name, case, "--build", build.partition(" +")[0]])

    def link(upstream: str) -> str:
        found = re.fullmatch(r"([\w.-]+/[\w.-]+)#(\d+)", upstream)
        return f"https://github.com/{found[1]}/issues/{found[2]}" if found else ""

    return rendered(
        Path(__file__).with_name("page.html"),
        findings=findings,
        words=wording,
        columns=list(Lists.model_fields),
        some=lambda names, most=12: listed(list(map(str, names)), most),
        draft_command=draft_command,
        link=link,
        style=page_style(),
    )
