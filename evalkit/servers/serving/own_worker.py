"""What the backends share that put evalkit's worker into an official vLLM."""

import functools
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from evalkit.core import Cell, Provenance, UnsupportedError, as_arguments, merge_options
from evalkit.core.progress import say
from evalkit.formats import load_patches
from evalkit.formats.shell import UNSET
from evalkit.models.profile import load_model
from evalkit.protocol.endpoints import as_mapping
from evalkit.servers.backends.protocol import Backend
from evalkit.servers.builds.build import Build
from evalkit.servers.builds.overlay import ensure_overlay
from evalkit.servers.builds.resolve import ensure_build
from evalkit.servers.serving.dry_run import build_notes, comment, known_version, patches_with_diffs, shell_command
from evalkit.servers.serving.frontends import check_rust, chosen_by_auto, frontend_environment
from evalkit.servers.serving.hardware_flags import concerns_hardware, variable_concerns_hardware
from evalkit.servers.serving.launch import (
    COMMON_ENVIRONMENT,
    LOOPBACK,
    STORE_VARIABLE,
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
from evalkit.servers.worker.settings import BACKEND_VARIABLE, LINE_KEY, RUST_KEY

WORKER_ENVIRONMENT = {
    "VLLM_PLUGINS": "evalkit",
    "VLLM_HOST_IP": LOOPBACK,
    "VLLM_WORKER_MULTIPROC_METHOD": "fork",
    "CUDA_VISIBLE_DEVICES": "",
    "HF_HUB_OFFLINE": "1",  # all that it needs was fetched already
    "VLLM_ALLOW_LONG_MAX_MODEL_LEN": "1",  # some model types derive a limit that a script does not have
    "TOKENIZERS_PARALLELISM": "false",
    STORE_VARIABLE: "1",  # or no step could continue by `previous_response_id`
}
WORKER_OPTIONS: dict[str, Any] = {
    "middleware": f"{WORKER_PACKAGE}.middleware.Middleware",
    "enforce-eager": True,
    "disable-uvicorn-access-log": True,
}
_FOR_RUST: dict[str, Any] = {"enforce-eager": True, "language-model-only": True}
_SMALLEST_BATCH = 2048  # tokens; it must hold a step of each request
_say_once = functools.cache(say)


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
        profile, frontend = load_model(cell.model), str(cell.frontend)
        if frontend == "auto":
            imports = server_environment(overlay) | self.environment
            del imports[STORE_VARIABLE]  # with it, vLLM chooses Python
            own, _ = with_parsers(cell_options(cell), profile, build)
            frontend = chosen_by_auto(cell, build, model.path, _with_values(own), profile.environment | imports)
        if frontend == "rust":
            check_rust(cell, build)
        served = _served(self, cell, model, build, frontend)
        for patch in load_patches(cell.patches):  # it would read as tried
            for name in patch.options.keys() - served.options.keys():
                raise UnsupportedError(f"the patch {patch.id} sets --{name}, which the {self.name} backend lacks")
        provenance = build_provenance(cell, build) | model.provenance | Provenance(frontend=frontend)
        if served.dropped:
            _say_once(f"Note: left out on the {self.name} backend: {', '.join(served.dropped)}")
            provenance["dropped_options"] = served.dropped
        provenance |= Provenance(changed_options=served.changed) if served.changed else Provenance()
        options, guesses = with_parsers(served.options, profile, build)
        own_settings = {"backend": self.name, RUST_KEY: frontend == "rust", LINE_KEY: _whole_line(cell)}
        return Launch(
            build=build,
            overlay=overlay,
            model=model.path,
            options=options,
            environment=served.environment | server_environment(overlay),
            provenance=provenance | guesses,
            worker_settings=model.worker_settings | own_settings,
        )

    def dry_run(self, cell: Cell, port: int) -> list[str]:
        version, model = known_version(cell.build), self.planned_model(cell)
        patched = patches_with_diffs(cell, version)
        imports = {"PYTHONPATH": "<patched-vllm>:<evalkit-plugin>" if patched else "<evalkit-plugin>"}
        profile, served = load_model(cell.model), _served(self, cell, model, version, cell.frontend)
        return [
            comment(f"In an environment that holds vLLM {cell.build} with a CPU torch"),
            *build_notes(cell, version, patched),
            *([comment(f"Left out: {', '.join(served.dropped)}")] if served.dropped else []),
            *([comment("The parsers are chosen once the build is installed")] if profile.detect_parsers else []),
            shell_command(
                serve_command(model.path, served.options, port), served.environment | imports | COMMON_ENVIRONMENT
            ),
        ]


class _Served(NamedTuple):
    options: dict[str, Any]
    environment: dict[str, str]
    dropped: list[str]  # the flags and variables that were asked for, and are not among those
    changed: list[str]  # those that have another value


def _served(
    backend: OwnWorkerBackend, cell: Cell, model: ServedModel, build: Build | str | None, frontend: str
) -> _Served:
    profile, asked = load_model(cell.model), cell_options(cell)
    context = profile.context if profile.context and backend.follows_scripts else model.context
    context = min(profile.context or context, context) if isinstance(context, int) else context
    acceptance = per_request_acceptance(build) if cell.spec else {}
    engine = {"max-model-len": context} | backend.engine_options(
        cell, max(context, _SMALLEST_BATCH) if isinstance(context, int) else context
    )
    ours = merge_options(_FOR_RUST if frontend == "rust" else WORKER_OPTIONS, engine, acceptance, model.options)
    # The folder that is served holds the tokenizer, and the worker drafts in the place of a serve line's drafter.
    taken_over: dict[str, Any] = {"speculative-config": None} if profile.spec else {}
    if profile.tokenizer and profile.options.get("tokenizer") == profile.tokenizer:
        taken_over |= {"tokenizer": None, "tokenizer-revision": None}
    if "architectures" in as_mapping(profile.options.get("hf-overrides")):
        taken_over["hf-overrides"] = {"architectures": ["EvalkitForCausalLM"]}
    options = cell_options(cell, taken_over, ours)
    if any("speculative-config" in patch.options for patch in load_patches(cell.patches)):
        options["speculative-config"] = ours.get("speculative-config")
    dropped = [name for name in options if concerns_hardware(name, backend.followed_flags) and name not in ours]
    kept = {name: value for name, value in options.items() if name not in dropped}
    asked |= {"max-model-len": profile.context} if profile.context and "max-model-len" not in cell.options else {}
    changed = [
        f"--{name} {json.dumps(kept[name])}"
        for name, value in asked.items()
        if kept.get(name) not in (None, value) and name != "chat-template"
    ]
    variables = {name: value for name, value in profile.environment.items() if not variable_concerns_hardware(name)}
    own = backend.environment | (frontend_environment(frontend) if frontend != "python" else {})
    own = {
        name: value
        for name, value in own.items()
        if name != STORE_VARIABLE or (frontend != "rust" and name not in variables)
    }
    changed += [f"{name}={own[name]}" for name in variables if own.get(name, variables[name]) != variables[name]]
    left_out = [
        *profile.dropped,
        *(f"--{name}" for name in dropped),
        *sorted(profile.environment.keys() - variables.keys()),
    ]
    return _Served(kept, variables | own, left_out, changed)


def _with_values(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if not UNSET.search(str(value))}


def _whole_line(cell: Cell) -> dict[str, list[str]]:
    """All that the user's own server is given, for the build's parser."""
    profile, options = load_model(cell.model), cell_options(cell)
    unset = [f"--{name}" for name in options.keys() - _with_values(options).keys()]
    names = [each.partition(" ")[0] for each in profile.dropped]
    return {
        "arguments": as_arguments(_with_values(options)),
        "flags": [*unset, *(name for name in names if name.startswith("--"))],
        "variables": [name for name in [*profile.environment, *names] if name.startswith("VLLM_")],
    }
