"""Server options as data: the name of a `vllm serve` flag, without dashes, to its value."""

import json
from typing import Annotated, Any

from pydantic import AfterValidator


def _normalised(options: dict[str, Any]) -> dict[str, Any]:
    normal: dict[str, Any] = {}
    for name, value in options.items():
        flag, *keys = name.lstrip("-").split(".")
        for key in reversed(keys):  # `a.b: 1` is `a: {b: 1}`, as on vLLM's command line
            value = {key: value}
        normal = merge_options(normal, {flag.replace("_", "-"): value})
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
