import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from evalkit.core import InputError


def command(
    folder: Annotated[Path, typer.Argument(help="A workspace from `evalkit init`.")] = Path(),
    further: Annotated[list[str] | None, typer.Argument(metavar="[-- OPTION...]", help="For JupyterLab.")] = None,
) -> None:
    """Open a workspace's start notebook in JupyterLab."""
    import importlib.util

    from evalkit.jobs.workspace import START
    from evalkit.pages.html import for_export

    if not (folder / START).exists():
        raise InputError(f"{folder} has no {START}; make a workspace with `evalkit init {folder}`")
    if not importlib.util.find_spec("jupyterlab"):
        raise InputError("JupyterLab needs an extra: pip install 'vllm-evalkit[lab]'")
    export = f"--TemplateExporter.filters=clean_html={for_export.__module__}.{for_export.__name__}"
    os.chdir(folder)
    words = ["-m", "jupyterlab", f"--LabApp.default_url=/lab/tree/{START}", export, *(further or [])]
    os.execv(sys.executable, [sys.executable, *words])
