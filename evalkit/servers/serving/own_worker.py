"""What the backends share that put evalkit's worker into an official vLLM."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from evalkit.core import Cell, Provenance, UnsupportedError, merge_options
from evalkit.core.progress import say
from evalkit.formats import load_patches
from evalkit.models.profile import load_model
from evalkit.protocol.endpoints import as_mapping
from evalkit.servers.backends.protocol import Backend
from evalkit.servers.builds.build import Build
from evalkit.servers.builds.overlay import ensure_overlay
from evalkit.servers.builds.resolve import ensure_build
from evalkit.servers.serving.dry_run import build_notes, comment, known_version, patches_with_diffs, shell_command
from evalkit.servers.serving.hardware_flags import concerns_hardware
from evalkit.servers.serving.launch import (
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
from evalkit.servers.serving.local import LocalServer
from evalkit.servers.serving.parser_detection import with_parsers
from evalkit.servers.worker.settings import BACKEND_VARIABLE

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
WORKER_OPTIONS: dict[str, Any] = {
    "middleware": f"{WORKER_PACKAGE}.middleware.Middleware",
    "enforce-eager": True,
    "disable-uvicorn-access-log": True,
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
    followed_flags: tuple[str, ...] = ()  # those about hardware that it can follow, without `no-` and `enable-`

    @property
    def environment(self) -> dict[str, str]:
        return {BACKEND_VARIABLE: self.token_source} | WORKER_ENVIRONMENT

    def model(self, cell: Cell) -> ServedModel:
        """Fetches or makes the folder that vLLM serves."""
        raise NotImplementedError

    def planned_model(self, cell: Cell) -> ServedModel:
        """The same for a dry run, with placeholders for what is not there yet."""
        raise NotImplementedError

    def engine_options(self, cell: Cell, context: int | str) -> dict[str, Any]:
        # The worker declares no KV cache, so vLLM cannot split a prompt: a batch must hold the longest.
        options = {"max-num-batched-tokens": context, "no-enable-chunked-prefill": True, "max-num-seqs": 64}
        # `ngram` needs no draft model. The worker supplies the drafts; vLLM checks and counts them.
        drafting = {"speculative-config": {"method": "ngram", "num_speculative_tokens": cell.spec}}
        return options | (drafting if cell.spec else {})

    def server(self, cell: Cell, log: Path | None = None, port: int = 0) -> LocalServer:
        return LocalServer(self, self.launch(cell), log, port)

    def launch(self, cell: Cell) -> Launch:
        model, build = self.model(cell), ensure_build(cell.build)
        overlay = ensure_overlay(build, load_patches(cell.patches))
        profile, (options, dropped) = load_model(cell.model), _options(self, cell, model, build)
        for patch in load_patches(cell.patches):  # it would read as tried
            for name in patch.options.keys() - options.keys():
                raise UnsupportedError(f"the patch {patch.id} sets --{name}, which the {self.name} backend lacks")
        provenance = build_provenance(cell, build) | model.provenance
        if left_out := [*profile.dropped, *dropped]:
            say(f"Note: left out on the {self.name} backend: {', '.join(left_out)}")
            provenance["dropped_options"] = left_out
        options, guesses = with_parsers(options, profile, build)
        return Launch(
            build=build,
            overlay=overlay,
            model=model.path,
            options=options,
            environment=profile.environment | server_environment(overlay) | self.environment,
            provenance=provenance | guesses,
            worker_settings=model.worker_settings | {"backend": self.name},
        )

    def dry_run(self, cell: Cell, port: int) -> list[str]:
        version, model = known_version(cell.build), self.planned_model(cell)
        patched = patches_with_diffs(cell, version)
        imports = {"PYTHONPATH": "<patched-vllm>:<evalkit-plugin>" if patched else "<evalkit-plugin>"}
        profile, (options, dropped) = load_model(cell.model), _options(self, cell, model, version)
        left_out = [*profile.dropped, *dropped]
        return [
            comment(f"In an environment that holds vLLM {cell.build} with a CPU torch"),
            *build_notes(cell, version, patched),
            *([comment(f"Left out: {', '.join(left_out)}")] if left_out else []),
            *([comment("The parsers are chosen once the build is installed")] if profile.detect_parsers else []),
            shell_command(
                serve_command(model.path, options, port),
                profile.environment | imports | COMMON_ENVIRONMENT | self.environment,
            ),
        ]


def _options(
    backend: OwnWorkerBackend, cell: Cell, model: ServedModel, build: Build | str | None
) -> tuple[dict[str, Any], list[str]]:
    """The server's options, and the flags that were asked for and are not among them."""
    profile = load_model(cell.model)
    acceptance = per_request_acceptance(build) if cell.spec else {}
    engine = {"max-model-len": model.context} | backend.engine_options(cell, model.context)
    ours = merge_options(WORKER_OPTIONS, engine, acceptance, model.options)
    # The folder that is served holds the tokenizer, and the worker drafts in the place of a serve line's drafter.
    taken_over: dict[str, Any] = {"speculative-config": None} if profile.spec else {}
    if profile.tokenizer and profile.options.get("tokenizer") == profile.tokenizer:
        taken_over |= {"tokenizer": None, "tokenizer-revision": None}
    if "architectures" in as_mapping(profile.options.get("hf-overrides")):
        taken_over["hf-overrides"] = {"architectures": ["EvalkitForCausalLM"]}
    options = cell_options(cell, taken_over, ours)
    dropped = [name for name in options if concerns_hardware(name, backend.followed_flags) and name not in ours]
    limits = [name for name in ours if name.startswith("max-") and name not in cell.options]
    replaced = [name for name in limits if profile.options.get(name, ours[name]) != ours[name]]
    kept = {name: value for name, value in options.items() if name not in dropped}
    return kept, [f"--{name}" for name in [*dropped, *replaced]]
