"""A folder for a user's own cases, sweeps and notebooks."""

from pathlib import Path

from evalkit.core import InputError
from evalkit.core.paths import CATALOG, NOTEBOOKS, write_atomically
from evalkit.jobs.schemas import schema_files

_STARTER = CATALOG / "starter"


def make_workspace(folder: Path) -> tuple[list[Path], list[Path]]:
    """Returns the files that it wrote, and those that it left as they were."""
    if folder.is_file():
        raise InputError(f"{folder} is a file; a workspace needs a folder")
    sources = {Path("notebooks", file.name): file for file in NOTEBOOKS.glob("*.ipynb")}
    sources |= {file.relative_to(_STARTER): file for file in _STARTER.rglob("*.*")}
    texts = {name: file.read_text(encoding="utf-8") for name, file in sources.items()}
    texts |= {Path("schemas", name): text for name, text in schema_files().items()}
    kept = [name for name in texts if (folder / name).exists()]
    written = [name for name in texts if name not in kept]
    for name in written:
        write_atomically(folder / name, texts[name])
    return written, kept
