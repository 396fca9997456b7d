"""The native backend: vLLM's stock worker, on the hardware that a profile describes."""

import dataclasses
import functools
import os
from pathlib import Path

from evalkit.core import Cell, InputError, Provenance, UnsupportedError
from evalkit.core.paths import GIB
from evalkit.core.redaction import hide_host_of
from evalkit.formats import load_patches
from evalkit.models.folder import origins
from evalkit.models.profile import load_model
from evalkit.models.weights import hub_cache, login_file
from evalkit.servers.backends.native import preflight
from evalkit.servers.backends.native.container import image_build
from evalkit.servers.backends.native.placement import Placement
from evalkit.servers.backends.native.plan import NativePlan, plan_native
from evalkit.servers.backends.protocol import Backend, Needs
from evalkit.servers.builds.overlay import ensure_overlay
from evalkit.servers.builds.resolve import ensure_build
from evalkit.servers.processes.keeper import GRACE_VARIABLE
from evalkit.servers.serving.dry_run import (
    DEFAULT_PORT,
    build_notes,
    comment,
    known_version,
    patches_with_diffs,
    shell_command,
)
from evalkit.servers.serving.launch import (
    COMMON_ENVIRONMENT,
    Launch,
    build_provenance,
    serve_command,
    server_environment,
)
from evalkit.servers.serving.local import LocalServer
from evalkit.servers.serving.parser_detection import with_parsers


class Native(Backend):
    name, evidence = "native", "The real model ran on vLLM's stock worker."
    own_axes, uses_gpus = ("hardware",), True

    def check(self, cell: Cell) -> None:
        if not cell.hardware:  # a profile's image may hold the build
            super().check(cell)

    def needs(self, cell: Cell) -> Needs:
        try:
            plan = plan_native(cell)
        except UnsupportedError:  # no server will start
            return Needs(1, GIB // 2)
        nvidia = plan.hardware.accelerator == "nvidia"
        alone = not nvidia or bool(plan.hardware.peers) or "CUDA_VISIBLE_DEVICES" in plan.environment
        return Needs(1 + plan.device_count, 8 * GIB, gpus=plan.device_count if nvidia else 0, alone=alone)

    def server(self, cell: Cell, log: Path | None = None, port: int = 0) -> LocalServer:
        return LocalServer(self, self.launch(cell), log, port)

    def launch(self, cell: Cell) -> Launch:
        return prepare(cell)

    def dry_run(self, cell: Cell, port: int) -> list[str]:
        plan, version = plan_native(cell), known_version(cell.build)
        patched = patches_with_diffs(cell, version)
        lines = build_notes(cell, version, patched)
        if not plan.hardware.image:
            lines.insert(0, comment(f"In an environment that holds vLLM {cell.build} with its own dependencies"))
        if plan.unset_variables:
            lines.append(comment(f"Not exported yet: {', '.join(plan.unset_variables)}"))
        placement = place(plan, ["<patched-vllm>", "<evalkit-plugin>"] if patched else [])
        for part in placement.parts(serve_command(plan.weights, plan.options_for(version), port), {}, None):
            lines += [comment(f"At the same time on {part.peer}, through ssh:")] if part.peer else []
            lines.append(shell_command(part.command, part.environment))
        return lines


BACKEND = Native()


_STOP_GRACE = "30"  # seconds in which vLLM hands its devices back, so that the next cell finds them free


def prepare(cell: Cell) -> Launch:
    plan = plan_native(cell)
    hardware, patches = plan.hardware, load_patches(cell.patches)
    for host in filter(None, [*hardware.peers, hardware.address]):
        hide_host_of(f"//{host}")
    devices = preflight.before_the_build(plan, cell.build)
    if hardware.image:
        build = image_build(hardware, with_sources=any(patch.variants for patch in patches))
        hub_cache(plan.environment).mkdir(parents=True, exist_ok=True)  # or the engine makes it, for root
    else:
        build = ensure_build(cell.build, native=True)
        if not build.python.with_name("vllm").exists():  # any other on the PATH would serve in its name
            raise InputError(f"build {cell.build}: there is no `vllm` command beside that interpreter")
    overlay = ensure_overlay(build, patches)
    # Only a patch needs evalkit inside the server, to witness which files it imports.
    imports = server_environment(overlay)["PYTHONPATH"].split(":") if overlay else []
    placement = place(plan, imports)
    environments = [] if hardware.image else [str(build.python.parents[1])]
    preflight.check_peers_have(hardware, [*environments, *placement.inputs])
    placement = preflight.surveyed(placement, build, devices)
    provenance: Provenance = {
        "weights": plan.weights,
        "tokenizer": plan.options.get("tokenizer") or plan.weights,
        "chat_template": plan.options.get("chat-template") or "the tokenizer's own",
        "hardware": hardware.model_dump(exclude_defaults=True),
        "devices": [dataclasses.asdict(device) for own in devices.values() for device in own],
    }
    profile, options = load_model(cell.model), plan.options_for(build.version if hardware.image else build)
    if provenance["tokenizer"] == profile.tokenizer:  # else only the server ever sees those files
        provenance |= origins(profile.chat_template, profile.checkpoint())
    if not hardware.image:
        options, guesses = with_parsers(options, profile, build)
        provenance |= guesses
    preflight.check_model(placement, build, serve_command(plan.weights, options, DEFAULT_PORT))
    return Launch(
        build=None if hardware.image else build,
        overlay=overlay,
        model=plan.weights,
        options=options,
        environment=({} if hardware.image else placement.environment) | {GRACE_VARIABLE: _STOP_GRACE},
        provenance=build_provenance(cell, build) | provenance,
        start_timeout=hardware.start_timeout,
        wrap=functools.partial(placement.wrap, build.python.parent),
    )


def place(plan: NativePlan, imports: list[str]) -> Placement:
    environment = COMMON_ENVIRONMENT | plan.environment
    if imports or not plan.hardware.image:  # the shell's own path could put another vLLM ahead of the build
        environment["PYTHONPATH"] = ":".join(filter(None, [*imports, environment.get("PYTHONPATH")]))
    if imports and (plugins := environment.get("VLLM_PLUGINS", os.environ.get("VLLM_PLUGINS"))) is not None:
        environment["VLLM_PLUGINS"] = f"{plugins},evalkit"
    named = [*plan.all_weights, *(value for value in plan.options.values() if isinstance(value, str))]
    files = [name for name in named if name.startswith("/") and Path(name).exists()]
    logged_in = (None,) if login_file(environment).is_file() else ()
    return Placement(plan.hardware, environment, (*imports, *files), logged_in)
