"""Makes Hugging Face tokenizers from the gpt-oss vocabulary that ships in the oss-harmony package."""

import itertools
from typing import Any

from openai_harmony import load_harmony_encoding

from evalkit.models.profile import StandIn

# The first ranks of a byte-pair vocabulary are one themselves, with every byte in it, and load far faster.
_SMALL_SIZE = 8_000
_HARMONY_ORDINARY_SIZE = 199_998
_UPPER, _LOWER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_LEAD, _CONTRACTION = r"[^\r\n\p{L}\p{N}]?", r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
_WORD_PATTERN = "|".join(
    [
        f"{_LEAD}{_UPPER}*{_LOWER}+{_CONTRACTION}",
        f"{_LEAD}{_UPPER}+{_LOWER}*{_CONTRACTION}",
        *(r"\p{N}{1,3}", r" ?[^\s\p{L}\p{N}]+[\r\n/]*", r"\s*[\r\n]+", r"\s+(?!\S)", r"\s+"),
    ]
)


def _byte_characters() -> dict[int, str]:
    """A byte-level vocabulary shows a printable byte as itself, and the others from U+0100 up."""
    substitutes = itertools.count(0x100)
    return {byte: chr(byte if chr(byte).isprintable() and byte != 0x20 else next(substitutes)) for byte in range(256)}


def make_tokenizer(stand_in: StandIn) -> dict[str, Any]:
    """The contents of a `tokenizer.json`."""
    harmony = load_harmony_encoding("HarmonyGptOss")
    whole = stand_in.vocabulary == "harmony"
    characters = _byte_characters()
    ranks = {
        bytes(harmony._inner.decode_bytes([rank])).decode("latin-1").translate(characters): rank
        for rank in range(_HARMONY_ORDINARY_SIZE if whole else _SMALL_SIZE)
    }
    merges = [
        (token[:cut], token[cut:])
        for token in ranks
        for cut in range(1, len(token))
        if token[:cut] in ranks and token[cut:] in ranks
    ]
    special = stand_in.special_tokens + stand_in.stop_tokens
    if whole:
        last = max(harmony.encode(name, allowed_special="all")[0] for name in harmony.special_tokens_set)
        special = [harmony.decode([rank]) for rank in range(_HARMONY_ORDINARY_SIZE, last + 1)] + special
    is_special = dict.fromkeys(special, True) | dict.fromkeys(stand_in.added_tokens, False)
    exact = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    new_ids = itertools.count(len(ranks))
    added = [
        {"id": ranks[text] if text in ranks else next(new_ids), "content": text, "special": flag} | exact
        for text, flag in is_special.items()
    ]
    byte_level = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False, "use_regex": False}
    words = {"type": "Split", "pattern": {"Regex": _WORD_PATTERN}, "behavior": "Isolated", "invert": False}
    return {
        "version": "1.0",
        "added_tokens": added,
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": [words, byte_level]},
        "decoder": byte_level,
        "model": {"type": "BPE", "ignore_merges": True, "vocab": ranks, "merges": merges},
    }
