"""What evalkit needs to know when it runs in a notebook."""

import json
import os
import re
import sys
from pathlib import Path
from typing import Any

_SWITCHES = {"all": "replay_all", "show-text": "show_text", "allow-crashes": "allow_crashes", "explain": "explain"}
_SWITCHES |= {"replace-texts": "replace_texts", "known-bugs": "known_bugs", "withhold-prompts": "withhold_prompts"}
_RENAMED = {"from": "start", "to": "end", "patch": "patches", "option": "options", "field": "fields"}
_SAME = "build|backend|(?:to-|served-)?model|spec|spec-method|url|hardware|(?:to-)?frontend|out|seed|limit|concurrency"
_VALUE = r"""\d[\w.]*\b|latest|runner|native|smollm2|container|python:PATH|https?://[\w.:/]*\w|'[^']*'|\S*[-=/]\S*\w"""
_FLAG = re.compile(rf"(?<![\w-])--(no-)?({'|'.join([*_SWITCHES, *_RENAMED])}|{_SAME})(?![\w-])(?: (?!-)({_VALUE}))?")
_notebook_folder: Path | None = None


def _kernel() -> Any:
    return getattr(sys.modules["IPython"].get_ipython(), "kernel", None) if "IPython" in sys.modules else None


def in_notebook() -> bool:
    return _kernel() is not None


def is_watched() -> bool:
    """By a person. papermill and nbconvert take no input."""
    return in_notebook() and bool(_kernel().get_parent().get("content", {}).get("allow_stdin"))


def running_cell() -> tuple[str, str]:
    """The ids of the notebook's cell and of this run of it, where the front end tells them."""
    request = _kernel().get_parent() if in_notebook() else {}
    return request.get("metadata", {}).get("cellId") or "", request.get("header", {}).get("msg_id", "")


def enter_workspace() -> None:
    """Makes paths start at the workspace, as they do on the command line. JupyterLab starts in a notebook's folder."""
    global _notebook_folder
    here = Path.cwd()
    for folder in (here, here.parent):
        if folder.name == "notebooks" and (folder / "cell.ipynb").exists():
            _notebook_folder = here
            os.chdir(folder.parent)


def from_the_notebook(path: Path) -> str:
    """The way to a file, for a link."""
    return os.path.relpath(path, _notebook_folder or Path.cwd())


def with_parameters(message: str) -> str:
    """With the command line's options spelled as the parameters of functions."""

    def parameter(found: re.Match[str]) -> str:
        is_off, flag, value = found.groups()
        if flag in _SWITCHES:
            return f"{_SWITCHES[flag]}={not is_off}" + (f" {value}" if value else "")
        name = _RENAMED.get(flag, flag.replace("-", "_"))
        if not value:
            return f"`{name}`"
        key, has_value, text = (value := value.strip("'")).partition("=")
        shaped = {"patch": [value], "option": {key: text if has_value else True}, "field": {key: text}}.get(flag, value)
        return f"{name}={value if value.isdigit() else json.dumps(shaped).replace(': true}', ': True}')}"

    return _FLAG.sub(parameter, message)
