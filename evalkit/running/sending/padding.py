"""Pads a request's prompt to an exact number of tokens."""

import copy
from collections.abc import Callable
from typing import Any

from evalkit.core import InputError, UnsupportedError

# Every piece starts with a space and a letter, so tokens never merge across pieces and counts add up.
_PASSAGE = (
    " The night shift checked the pumps on the east line and found the pressure steady. A delivery of"
    " spare valves came before dawn and was moved to the second shelf. Nothing else needed attention."
)
_WORD = " a"


def with_filler(request: dict[str, Any], prompt_key: str, passages: int, words: int) -> dict[str, Any]:
    """The request with filler ahead of the first thing that the user says."""
    filler = f"Notes:{_PASSAGE * passages}{_WORD * words}.\n\n"
    padded = copy.deepcopy(request)
    holder, key = padded, prompt_key
    if isinstance(padded[key], list):
        holder, key = (next((m for m in padded[key] if isinstance(m, dict) and m.get("role") == "user"), {}), "content")
    if isinstance(holder.get(key), list):
        holder, key = next((part for part in holder[key] if "text" in part), {}), "text"
    if not isinstance(holder.get(key), str):
        raise InputError("prompt_tokens: the request has no text from the user to pad")
    holder[key] = filler + holder[key]
    return padded


def pad(
    request: dict[str, Any], prompt_key: str, target: int, count: Callable[[dict[str, Any]], int]
) -> dict[str, Any]:
    """`count` asks the server, so the total includes its template, tools and all. Only short prompts are sent."""
    shortest = count(with_filler(request, prompt_key, 0, 1))
    if target < shortest:
        raise UnsupportedError(f"prompt_tokens is {target}, but this prompt cannot be shorter than {shortest}")
    passage = count(with_filler(request, prompt_key, 1, 1)) - shortest
    passages, words = divmod(target - shortest, passage)
    return with_filler(request, prompt_key, passages, words + 1)
