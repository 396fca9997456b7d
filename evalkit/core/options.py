"""Server options as data: the name of a `vllm serve` flag, without dashes, to its value."""

import json
from typing import Annotated, Any

from pydantic import AfterValidator

# vLLM takes any start of a flag's name for the flag. These must be known under every spelling.
_GUARDED = (
    "trust-remote-code", "api-key", "hf-token", "host", "port", "uds", "root-path", "middleware", "headless", "config",
    "tool-parser-plugin", "reasoning-parser-plugin",
)  # fmt: skip


def _in_full(flag: str) -> str:
    is_short = flag[1:] and not "reasoning-parser".startswith(flag)  # a flag of its own
    matches = [each for each in _GUARDED if is_short and each.startswith(flag)]
    return matches[0] if len(matches) == 1 else flag


def _normalised(options: dict[str, Any]) -> dict[str, Any]:
    normal: dict[str, Any] = {}
    for name, value in options.items():
        flag, *keys = name.lstrip("-").split(".")
        for key in reversed(keys):  # `a.b: 1` is `a: {b: 1}`, as on vLLM's command line
            value = {key: value}
        normal = merge_options(normal, {_in_full(flag.replace("_", "-")): value})
    return normal


Options = Annotated[dict[str, Any], AfterValidator(_normalised)]


def merge_options(*layers: dict[str, Any]) -> dict[str, Any]:
    """Later layers win. Mappings merge key by key, so two patches can set one JSON option."""
    merged: dict[str, Any] = {}
    for layer in layers:
        for name, value in layer.items():
            both_mappings = isinstance(value, dict) and isinstance(merged.get(name), dict)
            merged[name] = merge_options(merged[name], value) if both_mappings else value
    return merged


def as_arguments(options: dict[str, Any]) -> list[str]:
    """`true` gives the bare flag, `false` and null leave it out, and a mapping becomes JSON."""
    arguments = []
    for name, value in options.items():
        if value is None or value is False:
            continue
        values = [] if value is True else value if isinstance(value, list) else [value]
        arguments += [f"--{name}", *(item if isinstance(item, str) else json.dumps(item) for item in values)]
    return arguments
