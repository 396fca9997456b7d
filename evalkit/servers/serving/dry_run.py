"""The pieces of a dry run's shell script."""

import shlex
from pathlib import Path

from evalkit.core import Cell
from evalkit.formats import load_patches
from evalkit.servers.builds.build import inspect_environment
from evalkit.servers.builds.names import parse_build

DEFAULT_PORT = 8000
_WIDTH = 110


def comment(text: str) -> str:
    return "# " + " ".join(text.split())


def known_version(build: str) -> str | None:
    name = parse_build(build) if build else None
    if name and name.kind == "python":
        return inspect_environment(Path(name.target))[1]["vllm"]
    return name.target if name and name.kind == "release" else None


def patches_with_diffs(cell: Cell, version: str | None) -> list[str]:
    """The patches with a diff. One with no variant for the release is refused, as at a real start."""
    return [
        patch.id for patch in load_patches(cell.patches) if (patch.diff_for(version) if version else patch.variants)
    ]


def build_notes(cell: Cell, version: str | None, patched: list[str]) -> list[str]:
    notes = []
    if patched:
        notes.append(f"<patched-vllm> is a copy of the build's vllm folder with {', '.join(patched)} applied")
    if cell.spec and not version:
        notes.append("From vLLM 0.29 on, --per-request-spec-decode-metrics summary is added")
    return [comment(note) for note in notes]


def shell_command(command: list[str], environment: dict[str, str]) -> str:
    """One command, broken into lines before a variable or an option."""
    groups = [f"{name}={shlex.quote(value)}" for name, value in environment.items()]
    first = len(groups)
    for index, word in enumerate(command):
        if index == 0 or word.startswith("--") or word in ("vllm", "-c"):
            groups.append(shlex.quote(word))
        else:
            groups[-1] += f" {shlex.quote(word)}"
    lines = groups[:1]
    for index, group in enumerate(groups[1:], start=1):
        if index == first or len(lines[-1]) + len(group) > _WIDTH:
            lines.append(group if index <= first else f"  {group}")
        else:
            lines[-1] += f" {group}"
    return " \\\n".join(lines)
