"""Rewrites the table of checks in a page of the docs, from the checks themselves."""

import re
import sys
from pathlib import Path

from evalkit.checks import CHECKS

_HEAD = "| check | fails when | can be waived |\n|---|---|---|\n"

if __name__ == "__main__":
    page = Path(sys.argv[1])
    rows = [
        f"| `{c.name}` | {c.fails_when.rstrip('.')} | {'yes' if c.is_standing else ''} |\n" for c in CHECKS.values()
    ]
    text = re.sub(rf"{re.escape(_HEAD)}(\|.*\n)*", lambda _: _HEAD + "".join(rows), page.read_text(encoding="utf-8"))
    page.write_text(text, encoding="utf-8")
