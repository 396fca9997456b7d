"""A case may come from a stranger. It may set only what is known to load no code; the user must repeat the rest."""

import json
import re
import shlex
from typing import Any

from evalkit.core import Cell, InputError
from evalkit.formats import Case, catalog_files
from evalkit.models.profile import load_model

# Options that take text or a mapping, and name no code. Switches and numbers need no list.
_HARMLESS = {
    "tool-call-parser", "reasoning-parser", "reasoning-config", "structured-outputs-config", "guided-decoding-backend",
    "chat-template", "chat-template-content-format", "default-chat-template-kwargs", "response-role", "api-key",
    "served-model-name", "tokenizer", "tokenizer-mode", "revision", "tokenizer-revision", "generation-config",
    "override-generation-config", "speculative-config", "dtype", "kv-cache-dtype", "quantization", "max-model-len",
    "max-num-batched-tokens", "logprobs-mode", "limit-mm-per-prompt", "scheduling-policy", "load-format",
    "config-format", "attention-backend", "mamba-cache-mode", "mm-encoder-tp-mode", "mm-processor-cache-type",
}  # fmt: skip
_NAMES_CODE = re.compile(r"trust|plugin|cls|class|module|middleware|processors|insecure|embeds|custom|^config$")
_HARMLESS_VARIABLE = re.compile(r"VLLM_(?!\w*(?:PLUGIN|INSECURE|DEV_MODE|CONFIG|PATH|_CLS|_CLASS|MODULE))\w+=[\w,-]*")
_DOTTED_NAME = re.compile(r"[A-Za-z_]\w*(?:[.:][A-Za-z_]\w*)+")


def check_options(case: Case, cell: Cell) -> None:
    """`cell` has the options that the user gave."""
    unasked = {name: value for name, value in case.options.items() if cell.options.get(name) != value}
    if risky := _risky(unasked):
        words = (name if unasked[name] is True else f"{name}={_as_typed(unasked[name])}" for name in risky)
        raise InputError(
            f"case {case.id}: options: --{risky[0]} could run code of the case's author. "
            f"If you trust them, add {' '.join(f'--option {shlex.quote(word)}' for word in words)}"
        )


def check_model(case: Case) -> None:
    """For a case whose own model is used."""
    if case.model in catalog_files("models"):
        return
    profile = load_model(case.model)
    variables = [
        name for name, value in profile.environment.items() if not _HARMLESS_VARIABLE.fullmatch(f"{name}={value}")
    ]
    if risky := [*(f"--{name}" for name in _risky(profile.options)), *variables]:
        raise InputError(
            f"case {case.id}: model: it sets {risky[0]}, which could run code of the case's author. "
            f"If you trust them, add --model {shlex.quote(case.model)}"
        )


def _as_typed(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _risky(options: dict[str, Any]) -> list[str]:
    return [
        name
        for name, value in options.items()
        if value is not None and value is not False and not _is_harmless(name, value)
    ]


def _is_harmless(name: str, value: Any) -> bool:
    if not re.fullmatch(r"[a-z][a-z0-9-]+", name) or _NAMES_CODE.search(name):
        return False
    if isinstance(value, bool | int | float):
        return True
    items = value if isinstance(value, list) else [value]
    return name in _HARMLESS and not any(_may_name_code(name, item) for item in items)


def _may_name_code(name: str, value: Any) -> bool:
    """Text that starts with a dash is a further flag to vLLM, and JSON text is a mapping."""
    if isinstance(value, str):
        return value.startswith("-") or (name.endswith("-config") and "{" in value)
    if not isinstance(value, dict) or name == "default-chat-template-kwargs":
        return False
    pending = [value]
    for keys in pending:
        pending += [inner for inner in keys.values() if isinstance(inner, dict)]
        texts = [inner for inner in keys.values() if isinstance(inner, str)]
        if any(map(_NAMES_CODE.search, keys)) or any(_DOTTED_NAME.fullmatch(t) or "custom_" in t for t in texts):
            return True
    return False
