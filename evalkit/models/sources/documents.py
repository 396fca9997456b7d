"""The profile, as a file would hold it, that a serve line or a checkpoint stands for."""

import json
import re
from pathlib import Path, PurePosixPath
from typing import Any

from evalkit.core import EvalkitError, InputError
from evalkit.core.paths import cached_folder, digest, write_atomically
from evalkit.core.redaction.rules import SECRET_KEY
from evalkit.formats.shell import UNSET
from evalkit.models.sources.checkpoint import Checkpoint, read_checkpoint
from evalkit.models.sources.serve_line import ServeLine
from evalkit.models.templates.published import template_file
from evalkit.protocol.endpoints import as_mapping

PARSER_OPTIONS = ("tool-call-parser", "reasoning-parser")
HUB_NAME = re.compile(r"(?:\w[\w.-]*/)?\w[\w.-]*")
# evalkit chooses where its servers listen and what they log, and they take no key.
_ABOUT_THE_DEPLOYMENT = re.compile(
    r"host|port|uds|root-path|middleware|headless|api-server-count|download-dir"
    r"|(?:ssl|allowed|uvicorn|otlp|h11)-.*|allow-credentials|enable-ssl-refresh|(?:.*-)?log(?:ging)?(?:-.*)?"
)
_OF_THE_DEPLOYMENT = re.compile(
    r"VLLM_(?:\w*(?:LOG_|LOGGING|USAGE|INSECURE|PLUGIN|RESOLVER)\w*|\w+_(?:PATH|DIR|ROOT|PORT|IP|HOST|FOLDER)|PORT|DO_NOT_TRACK"
    r"|SERVER_DEV_MODE|HTTP_TIMEOUT_KEEP_ALIVE|USE_MODELSCOPE)"
)
FRONTEND_VARIABLE, _FRONTENDS = "VLLM_USE_RUST_FRONTEND", {"0": "python", "1": "rust", "auto": "auto"}
_SPECULATION = {"spec-method": "method", "spec-model": "model", "spec-tokens": "num_speculative_tokens"}
_TO_BORROW = "Or borrow a catalog profile's template and tokenizer, as in --model 'SOURCE like qwen3.5'"
_FILE_OPTIONS = ("tool-parser-plugin", "reasoning-parser-plugin", "generation-config")
# The tokenizer modes that use no Jinja. vLLM picks them by the architecture, which evalkit's own backends replace.
_ARCHITECTURES = {
    "deepseek_v32": r"DeepseekV32For\w+",
    "deepseek_v4": r"DeepseekV4For\w+",
    "deepseek_v41": r"DeepseekV41For\w+",
    "hy_v4": r"HYV4VLFor\w+",
    "inkling": r"Inkling\w*For\w+",
    "kimi_k3": r"KimiK31?For\w+",
    "qwen4": r"Qwen4MoeFor\w+",
    "ergo": r"ErgoFor\w+",
}
RENDERED_BY_VLLM = ("mistral", "cohere", *_ARCHITECTURES)
NEED_THE_CHECKPOINTS_TOKENIZER = ("kimi_k3", "qwen4", "ergo")  # its own code, or its SentencePiece model
_PARSERS_OF_RENDERER = {
    "gpt_oss": ("openai", "openai_gptoss"),
    "mistral": ("mistral", "mistral"),
    "deepseek_v32": ("deepseek_v32", "deepseek_v3"),
    "deepseek_v4": ("deepseek_v4", "deepseek_v4"),
    "deepseek_v41": ("deepseek_v41", "deepseek_v41"),
}


def document_of(line: ServeLine, like: str | None = None) -> dict[str, Any]:
    """With `like`, that profile stands in for the model's own files."""
    options, dropped = _kept_options(line.options)
    environment, left_out = _kept_variables(line.variables)
    frontend = environment.pop(FRONTEND_VARIABLE, "0").strip().lower()
    if frontend not in _FRONTENDS:
        raise InputError(f"{FRONTEND_VARIABLE}: expected 0, 1 or auto, not {frontend!r}")
    has_tokenizer = like or "tokenizer" in options
    weights = line.model if has_tokenizer and not line.local(line.model) else _checkpoint_name(line.model, line)
    if "tokenizer" in options and not like:
        options["tokenizer"] = _checkpoint_name(str(options["tokenizer"]), line)
    tokenizer, template = options.get("tokenizer", weights), options.pop("chat-template", None)
    revision = options.get("tokenizer-revision") or (options.get("revision") if tokenizer == weights else None)
    id_ = re.sub(r"[^A-Za-z0-9_.@+]+", "-", PurePosixPath(line.model.rstrip("/")).name or Path(weights).name)
    document: dict[str, Any] = {
        "id": id_.strip("-_.@+")[:100] or Path(weights).name,
        "weights": None if weights.startswith((".", "/", "~", "$")) and not Path(weights).is_dir() else weights,
        "like": like,
        "tokenizer": None if like else tokenizer,
        "revision": revision and str(revision),
        "chat_template": None,
        "build": line.build,
        "frontend": None if frontend == "0" else _FRONTENDS[frontend],
        "options": options,
        "spec": take_draft_length(options),
        "environment": environment,
        "dropped": dropped + left_out,
        "guessed": {},
    }
    _find_files(options, line)
    try:
        checkpoint = None if like else read_checkpoint(tokenizer, document["revision"])
    except EvalkitError as error:
        raise type(error)(f"{error}. {_TO_BORROW}") from None
    if template:  # it may name one of the tokenizer's own
        named = checkpoint.named_templates if checkpoint else {}
        document["chat_template"] = _chat_template(named.get(str(template), str(template)), line)
    if checkpoint:
        _add_checkpoint(document, checkpoint)
    return {key: value for key, value in document.items() if value}


def _is_secret(name: str) -> bool:
    return bool(SECRET_KEY.fullmatch(name)) or name.endswith(("_KEY", "_TOKEN"))


def _kept_options(given: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """A flag that was pasted from a model's page is no consent to run that model's code."""
    unwanted = [n for n in given if _is_secret(n) or _ABOUT_THE_DEPLOYMENT.fullmatch(n) or n == "trust-remote-code"]
    options = {name: _without_secrets(value) for name, value in given.items() if name not in unwanted}
    if isinstance(names := options.get("served-model-name"), list):
        options["served-model-name"] = names[0]
    return options, [f"--{name}" for name in unwanted]


def _kept_variables(given: dict[str, str]) -> tuple[dict[str, str], list[str]]:
    own = {name: value for name, value in given.items() if name.startswith("VLLM_")}
    unwanted = [name for name in own if _is_secret(name) or _OF_THE_DEPLOYMENT.fullmatch(name)]
    unset = [name for name in own if name not in unwanted and UNSET.search(own[name])]
    _check_is_set(FRONTEND_VARIABLE, own.get(FRONTEND_VARIABLE, ""))
    kept = {name: value for name, value in own.items() if name not in unwanted + unset}
    return kept, unwanted + [f"{name} (its value is not set there)" for name in unset]


def _without_secrets(value: Any) -> Any:
    if isinstance(value, dict):
        return {
            key: _without_secrets(inner)
            for key, inner in value.items()
            if not _is_secret(key) and key.replace("_", "-") != "trust-remote-code"
        }
    return value


def _checkpoint_name(name: str, line: ServeLine) -> str:
    if (folder := line.local(name)) and folder.is_dir():
        return str(folder)
    _check_is_set("the model", name)
    if not HUB_NAME.fullmatch(name):
        where = f"{name} is not fetched" if "://" in name else f"there is no folder {name} here"
        raise InputError(f"{where}; add --tokenizer with the model's Hugging Face name or a folder. {_TO_BORROW}")
    return name


def _check_is_set(what: str, value: str) -> None:
    if unset := UNSET.search(value):
        raise InputError(f"{what} is given as {unset[0]}, which is not set there; write its value in its place")


def _chat_template(name: str, line: ServeLine) -> str:
    if "{{" in name or "{%" in name:  # vLLM also takes the template itself
        file = "inline.jinja"
        return str(cached_folder("templates", digest(name), lambda made: write_atomically(made / file, name)) / file)
    if found := line.local(name):
        return str(found)
    _check_is_set("--chat-template", name)
    if PurePosixPath(name).parent.name == "examples":  # as in vLLM's own image and documentation
        template_file(published := f"vllm:{PurePosixPath(name).name}")
        return published
    raise InputError(f"--chat-template: there is no file {name} here; copy it from the server")


def take_draft_length(options: dict[str, Any]) -> int:
    if short := {key: options.pop(flag) for flag, key in _SPECULATION.items() if flag in options}:
        options["speculative-config"] = as_mapping(options.get("speculative-config")) | short
    config = options.get("speculative-config")
    if config is None:
        return 0
    length = config.pop("num_speculative_tokens", 1) if isinstance(config, dict) else None
    if type(length) is not int:
        raise InputError("--speculative-config: expected a JSON object, with a number for num_speculative_tokens")
    return length


def _find_files(options: dict[str, Any], line: ServeLine) -> None:
    for name in (*PARSER_OPTIONS, "default-chat-template-kwargs", "structured-outputs-config"):
        _check_is_set(f"--{name}", json.dumps(options.get(name)))
    for name in PARSER_OPTIONS:
        if not isinstance(options.get(name, ""), str):
            raise InputError(f"--{name}: expected one name")
    for name in _FILE_OPTIONS:
        if (value := str(options.get(name, "auto"))) in ("auto", "vllm"):
            continue
        if found := line.local(value):
            options[name] = str(found)
        elif value.endswith(".py") or "/" in value:
            raise InputError(f"--{name}: there is no {value} here; copy it from the server")


def _add_checkpoint(document: dict[str, Any], checkpoint: Checkpoint) -> None:
    options, guessed = document["options"], document["guessed"]
    has_template = checkpoint.chat_template or document["chat_template"]
    if not checkpoint.tokenizer_sha256 and not checkpoint.added_tokens and not has_template:
        raise InputError(f"{document['tokenizer']} holds no tokenizer.json and no chat template")
    if options.get("tokenizer-mode", "auto") == "auto" and (mode := _tokenizer_mode(document, checkpoint)):
        options["tokenizer-mode"] = mode
        guessed["tokenizer-mode"] = "from the checkpoint's files, as vLLM would choose"
    if not checkpoint.tokenizer_sha256:
        guessed["tokenizer"] = "it has no tokenizer.json, so the scripted backend makes a stand-in with its markers"
    if checkpoint.model_type == "gpt_oss":
        document["model_type"] = "gpt_oss"
    if any(name in options for name in PARSER_OPTIONS):
        return
    renderer = document.get("model_type") or options.get("tokenizer-mode")
    if renderer in _PARSERS_OF_RENDERER:
        options |= dict(zip(PARSER_OPTIONS, _PARSERS_OF_RENDERER[renderer], strict=True))
        options["enable-auto-tool-choice"] = True
        if renderer == "mistral" and "[THINK]" not in checkpoint.added_tokens:
            del options["reasoning-parser"]
        guessed["parsers"] = f"they go with vLLM's own renderer for {renderer}"
    else:
        document["detect_parsers"] = bool(has_template)


def _tokenizer_mode(document: dict[str, Any], checkpoint: Checkpoint) -> str | None:
    if checkpoint.has_tekken:
        return None if document["chat_template"] else "mistral"
    by_type = checkpoint.model_type if not checkpoint.architecture and checkpoint.model_type in _ARCHITECTURES else None
    return next(
        (mode for mode, names in _ARCHITECTURES.items() if re.fullmatch(names, checkpoint.architecture)), by_type
    )
