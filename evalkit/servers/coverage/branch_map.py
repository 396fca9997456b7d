"""The numbered branches of a build's parser, serving and grammar code, and a server that marks those it takes."""

import ast
import contextlib
import functools
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from evalkit.core import Cell
from evalkit.core.paths import cached_folder, digest
from evalkit.formats import load_patches
from evalkit.servers.backends import backend_of
from evalkit.servers.builds.overlay import ensure_overlay
from evalkit.servers.builds.resolve import ensure_build
from evalkit.servers.serving.launch import module_name, plugin_folder
from evalkit.servers.serving.local import LocalServer
from evalkit.servers.worker.branches import PLAN_FILE, PLAN_VARIABLE, Branch, Marker

PARSER_FOLDERS = ("vllm/parser/", "vllm/tool_parsers/", "vllm/reasoning/")
# Which of these files' branches a request takes depends on whether its grammar was compiled in time.
_RACY = ("vllm/v1/structured_output/request.py", "vllm/v1/structured_output/__init__.py")
MEASURED = (
    *PARSER_FOLDERS,
    *(f"vllm/entrypoints/{name}" for name in ("openai/", "anthropic/", "common/", "generate/", "chat_utils", "utils")),
    "vllm/renderers/",
    "vllm/tokenizers/",
    "vllm/v1/structured_output/",
    "vllm/v1/engine/detokenizer.py",
    "vllm/sampling_params.py",
)


@dataclass(frozen=True)
class BranchMap:
    """A set of branches is an integer, with a bit for each."""

    folder: Path

    @classmethod
    def of(cls, cell: Cell, further: tuple[str, ...] = ()) -> "BranchMap":
        """`further` are files to measure beside the usual ones."""
        measured = (*MEASURED, *further)
        root, fingerprint = root_of(cell), ensure_build(cell.build).fingerprint

        def fill(folder: Path) -> None:
            firsts: dict[str, int] = {}
            branches: list[Branch] = []
            for file in sorted(path.relative_to(root).as_posix() for path in root.glob("vllm/**/*.py")):
                if file.startswith(measured):
                    with contextlib.suppress(SyntaxError):  # the server says so, if it needs that file
                        marker = Marker(file, len(branches))
                        marker.visit(ast.parse((root / file).read_bytes()))
                        firsts[module_name(file)] = len(branches)
                        branches += marker.branches
            (folder / PLAN_FILE).write_text(json.dumps({"firsts": firsts, "branches": branches}))

        return cls(cached_folder("branches", digest([root, fingerprint, measured, plugin_folder().name]), fill))

    def server(self, cell: Cell) -> LocalServer:
        """One that marks the branches that it takes."""
        launch = (backend := backend_of(cell)).launch(cell)
        plan = {PLAN_VARIABLE: str(self.folder)}
        return LocalServer(backend, replace(launch, environment=launch.environment | plan))

    @functools.cached_property
    def branches(self) -> list[Branch]:
        return [Branch(*each) for each in json.loads((self.folder / PLAN_FILE).read_bytes())["branches"]]

    @functools.cached_property
    def steady(self) -> int:
        """Those that do not depend on timing."""
        return bits_of(number for number, branch in enumerate(self.branches) if branch.file not in _RACY)


def root_of(cell: Cell) -> Path:
    """The folder that holds the `vllm` which the cell's server imports."""
    overlay = ensure_overlay(build := ensure_build(cell.build), load_patches(cell.patches))
    return overlay.folder if overlay else build.package.parent


def numbers_in(bits: int) -> list[int]:
    return [found.start() for found in re.finditer("1", f"{bits:b}"[::-1])]


def functions_in(bits: int, branches: list[Branch]) -> set[tuple[str, str]]:
    """Each by its file and its name."""
    return {branches[number][:2] for number in numbers_in(bits)}


def bits_of(numbers: Iterable[int]) -> int:
    return sum(1 << number for number in set(numbers))
