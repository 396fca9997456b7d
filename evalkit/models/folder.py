"""The folder that vLLM is given as the model on the scripted backend: a tokenizer and a config."""

import hashlib
import json
import shutil
from pathlib import Path
from typing import Any, NamedTuple

import llguidance

from evalkit.core import InputError, Provenance, UnsupportedError
from evalkit.core.paths import cached_folder, digest
from evalkit.core.progress import doing
from evalkit.formats import read_text
from evalkit.models.profile import ModelProfile, StandIn
from evalkit.models.sources.checkpoint import TEKKEN_FILE, TOKENIZER_FILES, Checkpoint
from evalkit.models.sources.documents import NEED_THE_CHECKPOINTS_TOKENIZER
from evalkit.models.templates.published import template_file, template_origin

SCRIPTED_CONTEXT = 262_144
_GENERIC_CLASS = {"tokenizer_class": "PreTrainedTokenizerFast"}
_LAYOUT_VERSION = 3


class ModelFolder(NamedTuple):
    path: Path
    origins: Provenance


def origins(template_name: str | None, checkpoint: Checkpoint | None) -> Provenance:
    """For results: where the chat template came from, and the hashes of it and of the tokenizer."""
    template = read_text(template_file(template_name)) if template_name else checkpoint and checkpoint.chat_template
    return {
        "tokenizer_revision": checkpoint.revision if checkpoint else None,
        "tokenizer_sha256": checkpoint.tokenizer_sha256 if checkpoint else None,
        "chat_template": template_origin(template_name) if template_name else "the tokenizer's own",
        "chat_template_sha256": hashlib.sha256(template.encode()).hexdigest() if template else None,
    }


def ensure_model_folder(profile: ModelProfile) -> ModelFolder:
    template, checkpoint = profile.template_text(), profile.checkpoint()
    if checkpoint and (mode := profile.options.get("tokenizer-mode")) in NEED_THE_CHECKPOINTS_TOKENIZER:
        raise UnsupportedError(
            f"model {profile.id}: vLLM's {mode} renderer needs the checkpoint's own tokenizer, which only the native "
            "and url backends load; to test its parsers here, borrow a profile: --model 'SOURCE like PROFILE'"
        )
    stand_in = _stand_in_for(profile, checkpoint)

    def fill(folder: Path) -> None:
        doing(f"Preparing the tokenizer of {profile.id} (first use only)")
        if stand_in:
            _write_stand_in(stand_in, folder)
        elif checkpoint:
            _copy_tokenizer(checkpoint, folder, profile.options.get("tokenizer-mode") == "mistral")
        if jinja := profile.jinja():
            (folder / "chat_template.jinja").write_text(jinja, encoding="utf-8")
        _write_configs(profile, folder)

    source = [checkpoint and checkpoint.folder.name, stand_in and stand_in.model_dump(exclude={"chat_template"})]
    settings = [profile.model_type, profile.stop_token, profile.options.get("tokenizer-mode") == "mistral"]
    folder = cached_folder("models", f"{profile.id}-{digest([_LAYOUT_VERSION, source, template, settings])}", fill)
    found = origins(profile.template_name, checkpoint)
    found["tokenizer"] = profile.tokenizer or "stand-in"
    if stand_in and checkpoint:
        found["tokenizer"] = f"stand-in, with the markers of {profile.tokenizer}"
    if not profile.chat_template and not checkpoint:
        found["chat_template"] = "stand-in"
    if profile.is_rendered_by_vllm:
        found |= Provenance(chat_template="vLLM's own renderer", chat_template_sha256=None)
    return ModelFolder(folder, found)


def _stand_in_for(profile: ModelProfile, checkpoint: Checkpoint | None) -> StandIn | None:
    if not checkpoint:
        if not profile.stand_in:
            raise InputError(f"model {profile.id}: the scripted backend needs `tokenizer` or `stand_in`")
        return profile.stand_in
    if checkpoint.tokenizer_sha256:
        return None
    if not checkpoint.added_tokens or not profile.stop_tokens():
        raise InputError(f"model {profile.id}: tokenizer: {profile.tokenizer} holds no tokenizer.json")
    return StandIn(
        special_tokens=[token for token, is_special in checkpoint.added_tokens.items() if is_special],
        added_tokens=[token for token, is_special in checkpoint.added_tokens.items() if not is_special],
        stop_tokens=profile.stop_tokens(),
        settings=checkpoint.named_tokens,
    )


def _read(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes())) if path.exists() else {}


def _write(path: Path, value: dict[str, Any]) -> None:
    path.write_text(json.dumps(value))


def _copy_tokenizer(checkpoint: Checkpoint, folder: Path, wants_tekken: bool) -> None:
    for name in TOKENIZER_FILES:
        if (checkpoint.folder / name).exists():
            shutil.copyfile(checkpoint.folder / name, folder / name)
    settings = _read(folder / "tokenizer_config.json")
    if checkpoint.has_tekken and (wants_tekken or not (folder / "tokenizer.json").exists()):
        _write_tekken(_read(checkpoint.folder / TEKKEN_FILE), folder)
        settings = _GENERIC_CLASS | checkpoint.named_tokens
    if settings.pop("auto_map", None) or "tokenizer_class" not in settings:  # the checkpoint's code is never run
        settings |= _GENERIC_CLASS
    _write(folder / "tokenizer_config.json", settings)


def _write_tekken(tekken: dict[str, Any], folder: Path) -> None:
    from evalkit.models.vocabulary import tokenizer_from_tekken

    _write(folder / TEKKEN_FILE, tekken)
    if "special_tokens" in tekken:
        _write(folder / "tokenizer.json", tokenizer_from_tekken(tekken))
    elif not (folder / "tokenizer.json").exists():
        raise InputError(
            f"this {TEKKEN_FILE} is too old to list its special tokens, and has no tokenizer.json beside it"
        )


def _write_stand_in(stand_in: StandIn, folder: Path) -> None:
    from evalkit.models.vocabulary import make_tekken, make_tokenizer

    if stand_in.vocabulary.startswith("tekken"):
        _write_tekken(make_tekken(stand_in), folder)
    else:
        _write(folder / "tokenizer.json", make_tokenizer(stand_in))
    settings = _GENERIC_CLASS | {"eos_token": stand_in.stop_tokens[0]} | stand_in.settings
    _write(folder / "tokenizer_config.json", settings)


def _write_configs(profile: ModelProfile, folder: Path) -> None:
    """vLLM reads the stop tokens, the vocabulary size, the context length and the type. The layers are never built."""
    tokenizer = _read(folder / "tokenizer.json")
    ids = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    generation = _read(folder / "generation_config.json")
    listed = generation.get("eos_token_id")
    stops = [*(listed if isinstance(listed, list) else [listed]), *map(ids.get, profile.stop_tokens())]
    generation["eos_token_id"] = list(dict.fromkeys(token for token in stops if token is not None))
    _write(folder / "generation_config.json", generation)
    config = {
        "architectures": ["EvalkitForCausalLM"],
        "model_type": profile.model_type,
        "vocab_size": max([len(tokenizer["model"]["vocab"]), *(id_ + 1 for id_ in ids.values())]),
        "max_position_embeddings": SCRIPTED_CONTEXT,
        "hidden_size": 64,
        "num_hidden_layers": 2,
        "num_attention_heads": 1,
        "num_key_value_heads": 1,
        "bos_token_id": None,
        "eos_token_id": None,
        "torch_dtype": "float32",
    }
    _write(folder / "config.json", config)


def load_tokenizer(profile: ModelProfile) -> llguidance.LLTokenizer:
    """The one that the scripted backend serves the profile with."""
    file = ensure_model_folder(profile).path / "tokenizer.json"
    return llguidance.LLTokenizer(file.read_text(encoding="utf-8"), eos_token=0)


def special_tokens(profile: ModelProfile) -> list[str]:
    """Those that decoding drops."""
    added = _read(ensure_model_folder(profile).path / "tokenizer.json")["added_tokens"]
    return [token["content"] for token in added if token["special"]]
