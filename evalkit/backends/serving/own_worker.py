"""What the backends share that put evalkit's worker into an official vLLM."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from evalkit.backends.protocol import Backend
from evalkit.backends.serving.dry_run import build_notes, comment, known_version, patches_with_diffs, shell_command
from evalkit.backends.serving.launch import (
    COMMON_ENVIRONMENT,
    LOOPBACK,
    WORKER_PACKAGE,
    Launch,
    build_provenance,
    cell_options,
    per_request_acceptance,
    serve_command,
    server_environment,
)
from evalkit.backends.serving.local import LocalServer
from evalkit.builds.build import Build
from evalkit.builds.overlay import ensure_overlay
from evalkit.builds.resolve import ensure_build
from evalkit.core import Cell, Provenance
from evalkit.formats import load_patches
from evalkit.worker.settings import BACKEND_VARIABLE

WORKER_ENVIRONMENT = {
    "VLLM_PLUGINS": "evalkit",
    "VLLM_HOST_IP": LOOPBACK,
    "VLLM_WORKER_MULTIPROC_METHOD": "fork",
    "CUDA_VISIBLE_DEVICES": "",
    "HF_HUB_OFFLINE": "1",  # all that it needs was fetched already
    "VLLM_ALLOW_LONG_MAX_MODEL_LEN": "1",  # some model types derive a limit that a script does not have
    "TOKENIZERS_PARALLELISM": "false",
    "VLLM_ENABLE_RESPONSES_API_STORE": "1",  # or no step could continue by `previous_response_id`
}


@dataclass(frozen=True)
class ServedModel:
    path: str
    context: int | str
    options: dict[str, Any] = field(default_factory=dict)
    provenance: Provenance = field(default_factory=lambda: Provenance())
    worker_settings: dict[str, Any] = field(default_factory=dict)


class OwnWorkerBackend(Backend):
    has_own_worker, has_vllms_sampler = True, False
    token_source: str  # the class in `worker/` that makes the tokens, as module.Class

    @property
    def environment(self) -> dict[str, str]:
        return {BACKEND_VARIABLE: self.token_source} | WORKER_ENVIRONMENT

    def model(self, cell: Cell) -> ServedModel:
        """Fetches or makes the folder that vLLM serves."""
        raise NotImplementedError

    def planned_model(self, cell: Cell) -> ServedModel:
        """The same for a dry run, with placeholders for what is not there yet."""
        raise NotImplementedError

    def server(self, cell: Cell, log: Path | None = None, port: int = 0) -> LocalServer:
        return LocalServer(self, self.launch(cell), log, port)

    def launch(self, cell: Cell) -> Launch:
        model, build = self.model(cell), ensure_build(cell.build)
        overlay = ensure_overlay(build, load_patches(cell.patches))
        return Launch(
            build=build,
            overlay=overlay,
            model=model.path,
            options=_options(cell, model, build),
            environment=server_environment(overlay) | self.environment,
            provenance=build_provenance(cell, build) | model.provenance,
            worker_settings=model.worker_settings | {"backend": self.name},
        )

    def dry_run(self, cell: Cell, port: int) -> list[str]:
        version, model = known_version(cell.build), self.planned_model(cell)
        patched = patches_with_diffs(cell, version)
        imports = {"PYTHONPATH": "<patched-vllm>:<evalkit-plugin>" if patched else "<evalkit-plugin>"}
        command = serve_command(model.path, _options(cell, model, version), port)
        return [
            comment(f"In an environment that holds vLLM {cell.build} with a CPU torch"),
            *build_notes(cell, version, patched),
            shell_command(command, imports | COMMON_ENVIRONMENT | self.environment),
        ]


def _options(cell: Cell, model: ServedModel, build: Build | str | None) -> dict[str, Any]:
    acceptance = per_request_acceptance(build) if cell.spec else {}
    return cell_options(cell, worker_options(cell, model.context), acceptance, model.options)


def worker_options(cell: Cell, context: int | str) -> dict[str, Any]:
    defaults: dict[str, Any] = {
        "middleware": f"{WORKER_PACKAGE}.middleware.Middleware",
        "enforce-eager": True,
        # The worker declares no KV cache, so vLLM cannot split a prompt: a batch must hold the longest.
        "max-model-len": context,
        "max-num-batched-tokens": context,
        "no-enable-chunked-prefill": True,
        "max-num-seqs": 64,
        "disable-uvicorn-access-log": True,
    }
    if cell.spec:
        # `ngram` needs no draft model. The worker supplies the drafts; vLLM checks and counts them.
        defaults["speculative-config"] = {"method": "ngram", "num_speculative_tokens": cell.spec}
    return defaults
