"""What a request has in play, in words that quote neither a user nor a model."""

import json
from typing import Any

from evalkit.protocol.endpoints import Endpoint

SCHEMA_KEYWORDS = ("$ref", "const", "anyOf", "oneOf")


def traits_of(api: Endpoint, request: dict[str, Any]) -> frozenset[str]:
    """What a request has in play, in words. One has a known bug's shape if it has all the traits of that bug's case."""
    demands, tools = api.demands(request), json.dumps(request.get("tools"))
    said = api.said(request)
    traits = {
        f"tool_choice={demands.tool_choice}": demands.tools,
        "strict tools": '"strict": true' in tools,
        **{f"{keyword} in a tool": f'"{keyword}"' in tools for keyword in SCHEMA_KEYWORDS},
        **{f"a {each.kind} constraint": True for each in demands.constraints},
        "thinking off": not demands.thinking and not api.is_raw,
        "include_reasoning=false": request.get("include_reasoning") is False,
        "stop texts": demands.stops,
        "a tool's result": any(each.kind == "result" for each in said),
    }
    return frozenset(trait for trait, holds in traits.items() if holds)
