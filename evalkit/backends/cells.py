"""Tells whether a cell still means the same server as when its results were stored."""

from pathlib import Path
from typing import Any

from evalkit.builds.resolve import source_fingerprint
from evalkit.core.cell import Cell
from evalkit.formats.documents import read_text
from evalkit.formats.hardware import load_hardware
from evalkit.paths import digest


def cell_fingerprint(cell: Cell) -> str:
    """Changes with the content of the build, patches, profile or hardware profile. Installs nothing."""
    profile = cell.profile
    parts: list[Any] = [
        cell.backend != "url" and cell.build and source_fingerprint(cell.build),
        profile.model_dump(exclude={"title": True, "chat_template": True, "stand_in": {"chat_template"}}),
        profile.template_text(),
        cell.hardware and load_hardware(cell.hardware).model_dump(exclude={"title"}),
    ]
    for patch in cell.loaded_patches:
        parts += [patch.options, [(each.versions, read_text(Path(each.diff))) for each in patch.variants]]
    return digest(parts)
