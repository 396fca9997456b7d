"""The native backend: vLLM's stock worker, on the hardware that a profile describes."""

from pathlib import Path

from evalkit.backends.native.launching import place, prepare
from evalkit.backends.native.plan import plan_native
from evalkit.backends.protocol import Backend, Needs
from evalkit.backends.serving.dry_run import build_notes, comment, known_version, patches_with_diffs, shell_command
from evalkit.backends.serving.launch import serve_command
from evalkit.backends.serving.local import LocalServer
from evalkit.core import Cell, UnsupportedError
from evalkit.paths import GIB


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
        return LocalServer(self, prepare(cell), log, port)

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
