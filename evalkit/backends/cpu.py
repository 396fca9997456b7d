"""The cpu backend: an official vLLM whose worker runs a small model's real weights."""

import os
from pathlib import Path
from typing import Any

from evalkit.backends.scripted import launch_with_our_worker
from evalkit.backends.serving.launch import Launch, cell_options
from evalkit.core.cell import Cell
from evalkit.core.errors import InputError
from evalkit.formats.documents import read_document
from evalkit.models.profile import ModelProfile
from evalkit.models.weights import fetch_weights

_MAX_THREADS = 8  # a small model's step is bound by memory, and gains nothing from more
_MAX_CONTEXT = 32_768  # unless `max-model-len` asks for more
_NGRAM = {"prompt_lookup_min": 2, "prompt_lookup_max": 5}


def prepare(cell: Cell) -> Launch:
    profile = cell.profile
    names = weight_names(cell)
    folders = dict(zip(names, fetch_weights(list(names.values())), strict=True))
    config = _config(folders["weights"])
    if "draft_weights" in folders and _config(folders["draft_weights"])["vocab_size"] != config["vocab_size"]:
        raise InputError(f"model {profile.id}: draft_weights: its vocabulary is not that of {profile.weights}")
    context = min(config.get("max_position_embeddings") or config.get("n_positions") or _MAX_CONTEXT, _MAX_CONTEXT)
    options = own_options(cell)
    final = cell_options(cell, options)
    lookup = _NGRAM | (final.get("speculative-config") or {})
    if str(final.get("max-model-len")).isdecimal():  # a batch must hold the longest prompt
        context = max(context, int(final["max-model-len"]))
    settings = {key: str(folder) for key, folder in folders.items()} | {
        "threads": _threads(),
        "ngram": [lookup[key] for key in _NGRAM],
    }
    provenance = names | {
        "tokenizer": names["weights"],
        "chat_template": profile.chat_template or "the tokenizer's own",
        "weights_revision": None if Path(names["weights"]).is_absolute() else folders["weights"].name,
    }
    return launch_with_our_worker(cell, str(folders["weights"]), context, provenance, options, settings)


def weight_names(cell: Cell) -> dict[str, str]:
    profile = cell.profile
    if not profile.weights:
        raise InputError(f"model {profile.id}: the cpu backend needs `weights`; try --model smollm2")
    names = {"weights": profile.weights}
    if cell.spec and (cell.spec_method or _default_method(profile)) == "draft_model":
        if not profile.draft_weights:
            raise InputError(f"model {profile.id}: drafting with a model needs `draft_weights`, as smollm2-360m has")
        names["draft_weights"] = profile.draft_weights
    return names


def _default_method(profile: ModelProfile) -> str:
    return "draft_model" if profile.draft_weights else "ngram"


def own_options(cell: Cell) -> dict[str, Any]:
    return {
        # vLLM reads the real configuration and tokenizer, but builds no layer: transformers does.
        "hf-overrides": {"architectures": ["EvalkitForCausalLM"]},
        "dtype": "float32",
        "chat-template": cell.profile.chat_template,
    } | ({"speculative-config": _NGRAM} if cell.spec else {})


def _config(folder: Path) -> dict[str, Any]:
    if not any(folder.glob("*.safetensors")):
        raise InputError(f"weights: the cpu backend reads .safetensors files, and {folder} holds none")
    config: dict[str, Any] = read_document(folder / "config.json")
    return config | (config.get("text_config") or {})


def _threads() -> int:
    """One core is left to the API server and the client: torch's threads stall each other when one must wait."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, int(asked) if asked.isdecimal() else min(len(os.sched_getaffinity(0)) - 1, _MAX_THREADS))
