"""The numbered branches of a build's parser, serving and grammar code, and a server that marks those it takes."""

import ast
import contextlib
import functools
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from evalkit.backends.serving.launch import Launch, module_name, plugin_folder
from evalkit.paths import cached_folder, digest
from evalkit.worker.branches import PLAN_FILE, PLAN_VARIABLE, Branch, Marker

PARSER_FOLDERS = ("vllm/parser/", "vllm/tool_parsers/", "vllm/reasoning/")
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
    def of(cls, root: Path, fingerprint: str) -> "BranchMap":
        """`root` holds the `vllm` folder that is served."""

        def fill(folder: Path) -> None:
            firsts: dict[str, int] = {}
            branches: list[Branch] = []
            for file in sorted(path.relative_to(root).as_posix() for path in root.glob("vllm/**/*.py")):
                if file.startswith(MEASURED):
                    with contextlib.suppress(SyntaxError):  # the server says so, if it needs that file
                        marker = Marker(file, len(branches))
                        marker.visit(ast.parse((root / file).read_bytes()))
                        firsts[module_name(file)] = len(branches)
                        branches += marker.branches
            (folder / PLAN_FILE).write_text(json.dumps({"firsts": firsts, "branches": branches}))

        return cls(cached_folder("branches", digest([root, fingerprint, MEASURED, plugin_folder().name]), fill))

    @functools.cached_property
    def branches(self) -> list[Branch]:
        return [Branch(*each) for each in json.loads((self.folder / PLAN_FILE).read_bytes())["branches"]]

    def measuring(self, launch: Launch) -> Launch:
        return replace(launch, environment=launch.environment | {PLAN_VARIABLE: str(self.folder)})


def numbers_in(bits: int) -> list[int]:
    return [found.start() for found in re.finditer("1", f"{bits:b}"[::-1])]


def bits_of(numbers: Iterable[int]) -> int:
    return sum(1 << number for number in set(numbers))
