"""A folder for a user's own cases, sweeps and notebooks."""

import re
from pathlib import Path

from evalkit.core import InputError
from evalkit.core.paths import CATALOG, NOTEBOOKS, write_atomically
from evalkit.jobs.schemas import schema_files

_STARTER = CATALOG / "starter"
START = "start.ipynb"
_BY_PURPOSE = {
    "1-before-an-upgrade": ("audit", "board", "compare", "bisect"),
    "2-read-results": ("summary", "explore"),
    "3-measure": ("suite", "agents", "cost", "acceptance", "blowup", "context", "invariance"),
    "4-four-known-bugs": (
        "schema-with-tools",
        "completions-grammar",
        "harmony-structural-tag",
        "tool-call-in-reasoning",
    ),
}


def _place_of(notebook: str, workspace: Path) -> Path:
    """One that the workspace has at the top of `notebooks` stays there."""
    purpose = next((folder for folder, names in _BY_PURPOSE.items() if Path(notebook).stem in names), "")
    if notebook == START:
        return Path(START)
    return Path("notebooks", "" if (workspace / "notebooks" / notebook).exists() else purpose, notebook)


def make_workspace(folder: Path) -> tuple[list[Path], list[Path]]:
    """Returns the files that it wrote, and those that it left as they were."""
    if folder.is_file():
        raise InputError(f"{folder} is a file; a workspace needs a folder")
    sources = {_place_of(file.name, folder): file for file in NOTEBOOKS.glob("*.ipynb")}
    sources |= {file.relative_to(_STARTER): file for file in _STARTER.rglob("*.*")}
    texts = {name: file.read_text(encoding="utf-8") for name, file in sources.items()}
    texts[Path(START)] = re.sub(r"(?<=\]\()[\w-]+\.ipynb", lambda m: str(_place_of(m[0], folder)), texts[Path(START)])
    texts |= {Path("schemas", name): text for name, text in schema_files().items()}
    kept = [name for name in texts if (folder / name).exists()]
    written = [name for name in texts if name not in kept]
    for name in written:
        write_atomically(folder / name, texts[name])
    return written, kept
