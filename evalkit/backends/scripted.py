"""The scripted backend: an official vLLM whose worker writes each request's script."""

from typing import Any

from evalkit.backends.serving.launch import (
    LOOPBACK,
    WORKER_PACKAGE,
    Launch,
    build_provenance,
    cell_options,
    per_request_acceptance,
    server_environment,
)
from evalkit.builds.overlay import ensure_overlay
from evalkit.builds.resolve import ensure_build
from evalkit.core.cell import Cell
from evalkit.models.folder import SCRIPTED_CONTEXT, ensure_model_folder
from evalkit.worker.settings import BACKEND_VARIABLE

WORKER_ENVIRONMENT = {
    BACKEND_VARIABLE: "1",
    "VLLM_PLUGINS": "evalkit",
    "VLLM_HOST_IP": LOOPBACK,
    "VLLM_WORKER_MULTIPROC_METHOD": "fork",
    "CUDA_VISIBLE_DEVICES": "",
    "HF_HUB_OFFLINE": "1",  # all that it needs was fetched already
    "VLLM_ALLOW_LONG_MAX_MODEL_LEN": "1",  # some model types derive a limit that a script does not have
    "TOKENIZERS_PARALLELISM": "false",
}


def prepare(cell: Cell) -> Launch:
    folder = ensure_model_folder(cell.profile)
    provenance = {"tokenizer": folder.tokenizer, "chat_template": folder.chat_template}
    return launch_with_our_worker(cell, str(folder.path), SCRIPTED_CONTEXT, provenance)


def launch_with_our_worker(
    cell: Cell,
    model: str,
    context: int,
    provenance: dict[str, Any],
    options: dict[str, Any] | None = None,
    worker_settings: dict[str, Any] | None = None,
) -> Launch:
    build = ensure_build(cell.build)
    overlay = ensure_overlay(build, cell.loaded_patches)
    defaults = worker_options(cell, context) | (per_request_acceptance(build) if cell.spec else {})
    environment = server_environment(overlay) | WORKER_ENVIRONMENT
    return Launch(
        build=build,
        overlay=overlay,
        model=model,
        options=cell_options(cell, defaults, options or {}),
        environment=environment,
        provenance=build_provenance(cell, build) | provenance,
        worker_settings=worker_settings or {},
        worker=cell.backend,
    )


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
