"""The cpu backend: an official vLLM whose worker runs a small model's real weights."""

import os
from pathlib import Path
from typing import Any, cast

from evalkit.core import Cell, InputError, Provenance
from evalkit.core.paths import GIB
from evalkit.formats import read_document
from evalkit.models.folder import origins
from evalkit.models.profile import load_model
from evalkit.models.sources.checkpoint import read_checkpoint
from evalkit.models.weights import fetch_weights
from evalkit.servers.backends.protocol import Needs
from evalkit.servers.serving.launch import cell_options
from evalkit.servers.serving.own_worker import OwnWorkerBackend, ServedModel

_MAX_THREADS = 8  # a small model's step is bound by memory, and gains nothing from more
_MAX_CONTEXT = 32_768  # unless `max-model-len` asks for more
_NGRAM = {"prompt_lookup_min": 2, "prompt_lookup_max": 5}


class Cpu(OwnWorkerBackend):
    name, token_source = "cpu", "weights.source.WeightsSource"
    evidence = "A real small model ran on a CPU, through evalkit's worker in an official vLLM server."
    spec_methods = ("ngram", "draft_model")

    def needs(self, cell: Cell) -> Needs:
        return Needs(2, 4 * GIB)

    def model(self, cell: Cell) -> ServedModel:
        profile, names, options = load_model(cell.model), _weight_names(cell), _own_options(cell)
        folders = dict(zip(names, fetch_weights(list(names.values())), strict=True))
        config = _config(folders["weights"])
        if "draft_weights" in folders and _config(folders["draft_weights"])["vocab_size"] != config["vocab_size"]:
            raise InputError(f"model {profile.id}: draft_weights: its vocabulary is not that of {profile.weights}")
        context = min(config.get("max_position_embeddings") or config.get("n_positions") or _MAX_CONTEXT, _MAX_CONTEXT)
        final = cell_options(cell, options)
        lookup = _NGRAM | (final.get("speculative-config") or {})
        if str(final.get("max-model-len")).isdecimal():  # a batch must hold the longest prompt
            context = max(context, int(final["max-model-len"]))
        settings: dict[str, Any] = {key: str(folder) for key, folder in folders.items()}
        settings |= {"threads": _threads(), "ngram": [lookup[key] for key in _NGRAM]}
        revision = None if Path(names["weights"]).is_absolute() else folders["weights"].name
        provenance = cast(Provenance, names) | origins(profile.chat_template, read_checkpoint(str(folders["weights"])))
        provenance |= Provenance(tokenizer=names["weights"], tokenizer_revision=revision, weights_revision=revision)
        return ServedModel(str(folders["weights"]), context, options, provenance, settings)

    def planned_model(self, cell: Cell) -> ServedModel:
        return ServedModel(_weight_names(cell)["weights"], "<context-length>", _own_options(cell))


BACKEND = Cpu()


def _weight_names(cell: Cell) -> dict[str, str]:
    profile = load_model(cell.model)
    if not profile.weights:
        raise InputError(f"model {profile.id}: the cpu backend needs `weights`; try --model smollm2")
    names = {"weights": profile.weights}
    if cell.spec and (cell.spec_method == "draft_model" or (not cell.spec_method and profile.draft_weights)):
        if not profile.draft_weights:
            raise InputError(f"model {profile.id}: drafting with a model needs `draft_weights`, as smollm2-360m has")
        names["draft_weights"] = profile.draft_weights
    return names


def _own_options(cell: Cell) -> dict[str, Any]:
    return {
        # vLLM reads the real configuration and tokenizer, but builds no layer: transformers does.
        "hf-overrides": {"architectures": ["EvalkitForCausalLM"]},
        "dtype": "float32",
        "chat-template": load_model(cell.model).template_option(),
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
