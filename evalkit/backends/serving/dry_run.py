"""The commands that would start a cell's server. Nothing is installed, downloaded or started."""

import shlex
from pathlib import Path
from typing import Any

from evalkit.backends import cpu, scripted
from evalkit.backends.native import launching as native
from evalkit.backends.native.plan import plan_native
from evalkit.backends.serving.launch import COMMON_ENVIRONMENT, cell_options, per_request_acceptance, serve_command
from evalkit.backends.url import api_url
from evalkit.builds.build import inspect_environment
from evalkit.builds.names import parse_build
from evalkit.core.cell import Cell
from evalkit.core.errors import UnsupportedError
from evalkit.models.folder import SCRIPTED_CONTEXT

DEFAULT_PORT = 8000
_WIDTH = 110


def describe(cell: Cell, port: int = DEFAULT_PORT) -> str:
    """Shell text. Words in angle brackets stand for folders that exist only after the first use."""
    commands: list[str]
    try:
        if cell.backend == "url":
            notes, commands = [f"Nothing is started: requests go to {api_url(str(cell.url))}"], []
        else:
            notes, commands = (_native if cell.backend == "native" else _with_our_worker)(cell, port)
    except UnsupportedError as error:
        notes, commands = [f"Unsupported: {error}"], []
    return "\n".join([*map(_comment, [cell.label, *notes]), *commands])


def _comment(text: str) -> str:
    return "# " + " ".join(text.split())


def _known_version(build: str) -> str | None:
    name = parse_build(build) if build else None
    if name and name.kind == "python":
        return inspect_environment(Path(name.target))[1]["vllm"]
    return name.target if name and name.kind == "release" else None


def _patched(cell: Cell, version: str | None) -> list[str]:
    """The patches with a diff. One with no variant for the release is refused, as at a real start."""
    return [patch.id for patch in cell.loaded_patches if (patch.diff_for(version) if version else patch.variants)]


def _build_notes(cell: Cell, version: str | None, patched: list[str]) -> list[str]:
    notes = [f"<patched-vllm> is a copy of the build's vllm folder with {', '.join(patched)} applied"] * bool(patched)
    if cell.spec and not version:
        notes.append("From vLLM 0.29 on, --per-request-spec-decode-metrics summary is added")
    return notes


def _native(cell: Cell, port: int) -> tuple[list[str], list[str]]:
    plan, version = plan_native(cell), _known_version(cell.build)
    hardware, patched = plan.hardware, _patched(cell, version)
    placement = native.place(plan, ["<patched-vllm>", "<evalkit-plugin>"] if patched else [])
    notes = [] if hardware.image else [f"In an environment that holds vLLM {cell.build} with its own dependencies"]
    notes += _build_notes(cell, version, patched)
    if plan.unset_variables:
        notes.append(f"Not exported yet: {', '.join(plan.unset_variables)}")
    lines = []
    for part in placement.parts(serve_command(plan.weights, plan.options_for(version), port), {}, None):
        lines += [_comment(f"At the same time on {part.peer}, through ssh:")] if part.peer else []
        lines.append(_shell(part.command, part.environment))
    return notes, lines


def _with_our_worker(cell: Cell, port: int) -> tuple[list[str], list[str]]:
    version = _known_version(cell.build)
    patched = _patched(cell, version)
    own: dict[str, Any] = {}
    if cell.backend == "cpu":
        model, own = cpu.weight_names(cell)["weights"], cpu.own_options(cell)
        defaults = scripted.worker_options(cell, "<context-length>")
    else:
        model, defaults = "<tokenizer-and-config>", scripted.worker_options(cell, SCRIPTED_CONTEXT)
    options = cell_options(cell, defaults, per_request_acceptance(version) if cell.spec else {}, own)
    imports = {"PYTHONPATH": "<patched-vllm>:" * bool(patched) + "<evalkit-plugin>"}
    notes = [f"In an environment that holds vLLM {cell.build} with a CPU torch", *_build_notes(cell, version, patched)]
    environment = imports | COMMON_ENVIRONMENT | scripted.WORKER_ENVIRONMENT
    return notes, [_shell(serve_command(model, options, port), environment)]


def _shell(command: list[str], environment: dict[str, str]) -> str:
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
