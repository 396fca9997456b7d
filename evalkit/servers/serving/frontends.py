"""vLLM's two API servers: which one a cell gets, and what the one in Rust cannot take."""

import json
import os
import re
from pathlib import Path
from typing import Any

from evalkit.core import Cell, LackingError, UnsupportedError, as_arguments, listed
from evalkit.core.paths import cached_folder, digest
from evalkit.core.progress import doing
from evalkit.formats import load_patches, parse_diff
from evalkit.models.profile import load_model
from evalkit.models.sources.documents import FRONTEND_VARIABLE
from evalkit.servers.builds.build import Build
from evalkit.servers.processes.kept import output_of
from evalkit.servers.serving.launch import WORKER_PACKAGE

_ONLY_IN_PYTHONS = re.compile(
    r"vllm/(?:entrypoints/(?!cli/|launchers/)|parser/|tool_parsers/|reasoning/|renderers/|tokenizers/|transformers_utils/chat"
    r"|v1/engine/(?:async_llm|detokenizer|input_processor|output_processor|logprobs|parallel_sampling)\.py)"
)


def frontend_environment(frontend: str) -> dict[str, str]:
    return {FRONTEND_VARIABLE: {"python": "0", "rust": "1", "auto": "auto"}[frontend]}


def check_rust(cell: Cell, build: Build) -> None:
    if not (build.package / "vllm-rs").exists():
        raise LackingError(f"vLLM {build.version} has no Rust front end")
    for patch in load_patches(cell.patches):  # it would read as tried
        diff = parse_diff(text, patch.id) if (text := patch.diff_for(build.version)) else None
        paths = (
            [*filter(_ONLY_IN_PYTHONS.match, diff.paths), *(p for p in diff.ignored if p.startswith("rust/"))]
            if diff
            else []
        )
        if paths:
            raise UnsupportedError(
                f"the patch {patch.id} changes {listed(paths, 2)}, which this Rust server never runs"
            )


def chosen_by_auto(cell: Cell, build: Build, model: str, options: dict[str, Any], variables: dict[str, str]) -> str:
    """Asks the build, without evalkit's plugin and flags, since those alone would make it choose Python."""
    if not any(build.package.glob("entrypoints/**/frontend_selection.py")):
        raise LackingError(f"vLLM {build.version} does not take {FRONTEND_VARIABLE}=auto")
    profile = load_model(cell.model)
    limits = options.get("limit-mm-per-prompt")
    is_text_only = options.get("language-model-only") or (isinstance(limits, dict) and not any(limits.values()))
    order = {
        "arguments": [model, *as_arguments(options)],
        "takes_media": bool((checkpoint := profile.checkpoint()) and checkpoint.takes_media and not is_text_only),
        "is_mistral": options.get("tokenizer-mode") == "mistral",
    }

    def fill(folder: Path) -> None:
        doing(f"Asking vLLM {build.version} which front end it would choose for {profile.id} (first use only)")
        command = [
            str(build.python),
            "-m",
            f"{WORKER_PACKAGE}.vllm_frontend_choice",
            json.dumps(order),
            str(folder / "choice"),
        ]
        output_of(
            command, "cannot tell which front end `auto` chooses", os.environ | variables | frontend_environment("auto")
        )

    folder = cached_folder("parsers", f"auto-{digest([build.fingerprint, order, profile.environment])}", fill)
    return (folder / "choice").read_text()
