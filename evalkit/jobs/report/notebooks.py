"""The executed notebooks of a results folder, as HTML for the report."""

import json
from pathlib import Path
from typing import NamedTuple

from evalkit.core import InputError
from evalkit.core.progress import say
from evalkit.core.redaction import redact, redact_value
from evalkit.core.store.folder import CELLS, NOTEBOOK_FILE, read_json
from evalkit.pages.html import PAGE_FILES

MOST_NOTEBOOKS = 24
_MOST_BYTES = 12 * 2**20
_STYLE = (PAGE_FILES / "notebook.css").read_text(encoding="utf-8")
_HEAD = f"<style>{_STYLE}</style>"


class Notebook(NamedTuple):
    name: str
    html: str


def notebook_paths(folder: Path) -> list[Path]:
    places = ("*.ipynb", "notebooks/*.ipynb", f"{CELLS}/*/{NOTEBOOK_FILE}")
    return [path for place in places for path in sorted(folder.glob(place))]


def rendered(folder: Path) -> list[Notebook]:
    """As many as a page can carry. One that cannot be read costs only itself."""
    if not (paths := notebook_paths(folder)):
        return []
    import nbformat
    from nbconvert import HTMLExporter

    without = dict.fromkeys(("exclude_input_prompt", "exclude_output_prompt", "exclude_anchor_links"), True)
    exporter, notebooks, size = HTMLExporter(template_name="basic", **without), [], 0
    for path in paths[:MOST_NOTEBOOKS]:
        try:
            notebook = nbformat.reads(json.dumps(redact_value(read_json(path))), as_version=4)
            body = exporter.from_notebook_node(notebook)[0]
        except (InputError, ValueError, AttributeError, nbformat.ValidationError) as error:
            say(f"Note: the notebook {redact(str(path))} is left out: {redact(str(error))[:200]}")
            continue
        if size + len(body) <= _MOST_BYTES:
            size += len(body)
            name = redact(path.relative_to(folder).as_posix())
            notebooks.append(Notebook(name, _HEAD + body))
    return notebooks
