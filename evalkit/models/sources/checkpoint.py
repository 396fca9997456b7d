"""A checkpoint's small files: its tokenizer, chat template and configuration. Never its weights or its code."""

import functools
import hashlib
import json
import os
import shutil
from pathlib import Path
from typing import Any

from evalkit.core import Document, EvalkitError, InputError
from evalkit.core.notebook import in_notebook
from evalkit.core.paths import cached_folder, digest
from evalkit.core.progress import doing
from evalkit.formats import read_text

TOKENIZER_FILES = [
    "tokenizer.json",
    "tokenizer_config.json",
    "tokenizer.model",
    "special_tokens_map.json",
    "chat_template.jinja",
    "chat_template.json",
    "generation_config.json",
]
TEKKEN_FILE = "tekken.json"
_SMALL_FILES = [*TOKENIZER_FILES, TEKKEN_FILE, "config.json"]
_FACTS = "facts.json"
_NAMED_TEMPLATES = "additional_chat_templates/*.jinja"
_LAYOUT_VERSION = 2


class Checkpoint(Document):
    folder: Path
    revision: str | None  # the hub's commit
    tokenizer_sha256: str | None  # None if only the checkpoint's own code can read its tokenizer
    chat_template: str | None
    added_tokens: dict[str, bool]  # whether each is special, so that decoding drops it
    named_tokens: dict[str, str]  # bos_token, eos_token and the like
    stop_tokens: list[str]  # the first is the end of sequence
    named_templates: dict[str, str]
    model_type: str | None
    architecture: str
    takes_media: bool
    has_tekken: bool


def fetch_repository(name: str, patterns: list[str], revision: str | None = None) -> Path:
    """The folder `name`, or the matching files of the Hugging Face repository `name`."""
    if Path(name).is_absolute():
        return Path(name)
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import tqdm

    class Quiet(tqdm):
        """Its bars are on standard error, which a notebook shows in red."""

        def __init__(self, *arguments: Any, **keywords: Any) -> None:
            super().__init__(*arguments, **keywords | {"disable": True})  # type: ignore[no-untyped-call]

    try:
        bars = Quiet if in_notebook() or TEKKEN_FILE in patterns else None
        return Path(snapshot_download(name, allow_patterns=patterns, revision=revision, tqdm_class=bars))
    except Exception as error:  # the hub's errors share no base with its HTTP client's
        cause = (str(error).strip() or type(error).__name__).splitlines()[0][:160]
        raise EvalkitError(
            f"cannot fetch {name} from Hugging Face ({cause}). Check the name. If the model is gated or private, "
            "accept its terms on its page and set HF_TOKEN. With no way to the hub, give a folder that holds its "
            "tokenizer and template, or a profile from `evalkit list models`"
        ) from None


def read_checkpoint(name: str, revision: str | None = None) -> Checkpoint:
    """`name` is an absolute folder or a Hugging Face name. The hub is asked once; `evalkit cache prune` forgets it."""
    local = [*_small_files(Path(name)), *sorted(Path(name).glob(_NAMED_TEMPLATES))] if Path(name).is_absolute() else []
    edits = [(file.name, file.stat().st_mtime_ns, file.stat().st_size) for file in local]

    def fill(folder: Path) -> None:
        if not Path(name).is_absolute() and not os.getenv("HF_HUB_OFFLINE"):
            doing(f"Fetching the tokenizer, template and configuration of {name}")
        origin = fetch_repository(name, [*_SMALL_FILES, _NAMED_TEMPLATES], revision)
        for file in _small_files(origin):
            shutil.copyfile(file, folder / file.name)
        try:
            facts = _facts(origin) | {"revision": None if Path(name).is_absolute() else origin.name}
        except (LookupError, TypeError, AttributeError) as error:
            raise InputError(f"{name}: its tokenizer's files are not in Hugging Face's format ({error!r})") from None
        (folder / _FACTS).write_text(json.dumps(facts))

    key = digest([_LAYOUT_VERSION, name, revision, edits])
    return _stored(cached_folder("checkpoints", f"{Path(name).name}-{key}", fill))


@functools.lru_cache(maxsize=16)
def _stored(folder: Path) -> Checkpoint:
    return Checkpoint(folder=folder, **json.loads((folder / _FACTS).read_bytes()))


def _small_files(folder: Path) -> list[Path]:
    return [folder / name for name in _SMALL_FILES if (folder / name).is_file()]


def _json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes())) if path.is_file() else {}
    except ValueError as error:
        raise InputError(f"{path}: not JSON ({error}); after a `git clone`, run `git lfs pull`") from None


def _facts(folder: Path) -> dict[str, Any]:
    tokenizer, config, tekken = (_json(folder / name) for name in ("tokenizer.json", "config.json", TEKKEN_FILE))
    settings = _json(folder / "special_tokens_map.json") | _json(folder / "tokenizer_config.json")
    added = {int(id_): token for id_, token in (settings.get("added_tokens_decoder") or {}).items()}
    added |= {token["id"]: token for token in tokenizer.get("added_tokens") or []}
    added |= {t["rank"]: {"content": t["token_str"], "special": True} for t in tekken.get("special_tokens") or []}
    texts = {key: value.get("content") if isinstance(value, dict) else value for key, value in settings.items()}
    named = {key: value for key, value in texts.items() if key.endswith("_token") and isinstance(value, str)}
    named = ({"bos_token": "<s>", "eos_token": "</s>"} if tekken else {}) | named
    ends = (config | _json(folder / "generation_config.json")).get("eos_token_id")
    stops = [added[id_]["content"] for id_ in (ends if isinstance(ends, list) else [ends]) if id_ in added]
    vocabulary = folder / (TEKKEN_FILE if tekken and not tokenizer else "tokenizer.json")
    return {
        "tokenizer_sha256": hashlib.sha256(vocabulary.read_bytes()).hexdigest() if vocabulary.is_file() else None,
        "chat_template": _as_one(templates := _templates(folder, settings)),
        "named_templates": templates,
        "architecture": next(iter(config.get("architectures") or []), ""),
        "takes_media": bool(config.keys() & {"vision_config", "audio_config"}),
        "added_tokens": {token["content"]: bool(token.get("special")) for token in added.values()},
        "named_tokens": named,
        "stop_tokens": list(dict.fromkeys(filter(None, [named.get("eos_token"), *stops]))),
        "model_type": config.get("model_type"),
        "has_tekken": bool(tekken),
    }


def _templates(folder: Path, settings: dict[str, Any]) -> dict[str, str]:
    files = {"default": folder / "chat_template.jinja"} | {file.stem: file for file in folder.glob(_NAMED_TEMPLATES)}
    if texts := {name: read_text(file) for name, file in files.items() if file.is_file()}:
        return texts
    template = settings.get("chat_template") or _json(folder / "chat_template.json").get("chat_template")
    if isinstance(template, list):
        return {each["name"]: each["template"] for each in template}
    return {"default": template} if isinstance(template, str) else {}


def _as_one(templates: dict[str, str]) -> str | None:
    """transformers takes `tool_use` for a request with tools, and `default` for any other."""
    if not {"tool_use", "default"} <= templates.keys():
        return templates.get("tool_use") or templates.get("default")
    with_tools, without = (templates[name].removesuffix("\n") for name in ("tool_use", "default"))  # as Jinja does
    return f"{{% if tools %}}\n{with_tools}{{% else %}}\n{without}{{% endif %}}"
