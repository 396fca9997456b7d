"""Rewrites the issue drafts in this folder from results folders: `refresh.py DIR...`.

They are what `evalkit issue` writes, less the environment and repro.py, which are nine tenths of it.
"""

import re
import sys
import tempfile
from pathlib import Path

import evalkit
from evalkit.issues.issue import write_issue

_LONG_PARTS = re.compile(r"^### Your current environment\n.*?(?=^### )|^#### To check a fix\n.*", re.M | re.S)

for results in map(evalkit.load, sys.argv[1:]):
    for case in sorted(set(results.where(verdict="fail", control=False).trials["case"])):
        with tempfile.TemporaryDirectory() as scratch:
            whole = write_issue(results.path, case, scratch, shrink=False).read_text(encoding="utf-8")
        draft = _LONG_PARTS.sub("", whole).rstrip() + "\n"
        (Path(__file__).parent / f"{case}.md").write_text(draft, encoding="utf-8")
