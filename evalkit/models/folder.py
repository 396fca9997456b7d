"""The folder that vLLM is given as the model on the scripted backend: a tokenizer and a config."""

import json
import shutil
from pathlib import Path
from typing import Any, NamedTuple

from evalkit.core import EvalkitError, InputError
from evalkit.models.profile import ModelProfile, StandIn
from evalkit.paths import cached_folder, digest
from evalkit.progress import say

SCRIPTED_CONTEXT = 262_144
_TOKENIZER_FILES = ["tokenizer*", "special_tokens_map.json", "chat_template.*", "generation_config.json"]
_LAYOUT_VERSION = 2


class ModelFolder(NamedTuple):
    path: Path
    tokenizer: str  # for results: which tokenizer and template were used
    chat_template: str


def fetch_repository(name: str, patterns: list[str]) -> Path:
    """The folder `name`, or the matching files of the Hugging Face repository `name`."""
    if Path(name).is_absolute():
        return Path(name)
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, allow_patterns=patterns))
    except Exception as error:  # the hub's errors share no base with its HTTP client's
        raise EvalkitError(f"cannot fetch {name} from Hugging Face: {str(error).splitlines()[0]}") from None


def ensure_model_folder(profile: ModelProfile) -> ModelFolder:
    template = profile.template_text()
    if profile.tokenizer:
        local = Path(profile.tokenizer).is_absolute()
        edits = [file.stat().st_mtime_ns for file in _tokenizer_files(Path(profile.tokenizer))] if local else []
        source: Any = [profile.tokenizer, edits]
    elif profile.stand_in:
        source = profile.stand_in.model_dump(exclude={"chat_template"})
    else:
        raise InputError(f"model {profile.id}: the scripted backend needs `tokenizer` or `stand_in`")

    def fill(folder: Path) -> None:
        say(f"Preparing the tokenizer of {profile.id} (first use only)")
        if profile.tokenizer:
            for file in _tokenizer_files(fetch_repository(profile.tokenizer, _TOKENIZER_FILES)):
                shutil.copyfile(file, folder / file.name)
        elif profile.stand_in:
            _write_stand_in(profile.stand_in, folder)
        if template is not None:
            (folder / "chat_template.jinja").write_text(template, encoding="utf-8")
        _write_config(profile, folder)

    key = digest([_LAYOUT_VERSION, source, template, profile.model_type])
    own_template = "the tokenizer's own" if profile.tokenizer else "stand-in"
    return ModelFolder(
        cached_folder("models", f"{profile.id}-{key}", fill),
        tokenizer=profile.tokenizer or "stand-in",
        chat_template=profile.chat_template or own_template,
    )


def _tokenizer_files(folder: Path) -> list[Path]:
    return sorted(file for pattern in _TOKENIZER_FILES for file in folder.glob(pattern) if file.is_file())


def _write_stand_in(stand_in: StandIn, folder: Path) -> None:
    from evalkit.models.vocabulary import make_tokenizer

    tokenizer = make_tokenizer(stand_in)
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    settings = {"tokenizer_class": "PreTrainedTokenizerFast", "eos_token": stand_in.stop_tokens[0]}
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))
    ids = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    stop_ids = [ids[token] for token in stand_in.stop_tokens]
    (folder / "generation_config.json").write_text(json.dumps({"eos_token_id": stop_ids}))


def _write_config(profile: ModelProfile, folder: Path) -> None:
    """vLLM reads the vocabulary size, the context length and the type. The layers are never built."""
    if not (folder / "tokenizer.json").exists():
        raise InputError(f"model {profile.id}: tokenizer: {profile.tokenizer} holds no tokenizer.json")
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    sizes = [len(tokenizer["model"]["vocab"]), *(token["id"] + 1 for token in tokenizer["added_tokens"])]
    config = {
        "architectures": ["EvalkitForCausalLM"],
        "model_type": profile.model_type,
        "vocab_size": max(sizes),
        "max_position_embeddings": SCRIPTED_CONTEXT,
        "hidden_size": 64,
        "num_hidden_layers": 2,
        "num_attention_heads": 1,
        "num_key_value_heads": 1,
        "bos_token_id": None,
        "eos_token_id": None,
        "torch_dtype": "float32",
    }
    (folder / "config.json").write_text(json.dumps(config))
