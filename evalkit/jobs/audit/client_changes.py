"""What a client could send otherwise, and still ask for the same."""

from collections.abc import Callable
from typing import Any

from evalkit.formats import Case
from evalkit.protocol.endpoints import as_list, as_mapping

Request = dict[str, Any]
_DEFINITIONS, _MOST_INLINED = ("$defs", "definitions"), 2000


def _inlined(value: Any, known: dict[str, Any], budget: list[int], path: tuple[str, ...] = ()) -> Any:
    """Raises LookupError for a reference that leads outside, round in a circle, or to too much."""
    if isinstance(value, list):
        return [_inlined(each, known, budget, path) for each in value]
    if not isinstance(value, dict):
        return value
    known = known | {f"#/{key}/{name}": own for key in _DEFINITIONS for name, own in as_mapping(value.get(key)).items()}
    rest = {key: _inlined(inner, known, budget, path) for key, inner in value.items() if key not in _DEFINITIONS}
    if not isinstance(target := rest.get("$ref"), str):
        return rest
    budget[0] -= 1
    if target in path or budget[0] < 0:
        raise LookupError(target)
    del rest["$ref"]
    return as_mapping(_inlined(known[target], known, budget, (*path, target))) | rest


def _without_references(request: Request) -> Request:
    keys = request.keys() & {"tools", "response_format", "text", "output_config", "structured_outputs"}
    try:
        return request | {key: _inlined(request[key], {}, [_MOST_INLINED]) for key in keys}
    except LookupError:
        return request


def _with_strict(request: Request, strict: bool) -> Request:
    def marked(tool: dict[str, Any]) -> dict[str, Any]:
        if "function" in tool:
            return tool | {"function": marked(as_mapping(tool["function"]))}
        return tool | {"strict": strict} if "name" in tool and bool(tool.get("strict")) != strict else tool

    return request | (
        {"tools": [marked(as_mapping(each)) for each in tools]} if (tools := as_list(request.get("tools"))) else {}
    )


_CHANGES: dict[str, Callable[[Request], Request]] = {
    "write out each $ref in your schemas": _without_references,
    "mark your tools as strict": lambda request: _with_strict(request, True),
    "do not mark your tools as strict": lambda request: _with_strict(request, False),
    "leave out include_reasoning": lambda request: {k: v for k, v in request.items() if k != "include_reasoning"},
}
CLIENT_CHANGES = tuple(_CHANGES)


def changed(case: Case, change: str) -> Case:
    """Under another id, or the case itself if the change does not touch it."""
    if (request := _CHANGES[change](case.request)) == case.request:
        return case
    return case.model_copy(update={"id": f"{case.id[:110]}@client{CLIENT_CHANGES.index(change)}", "request": request})
