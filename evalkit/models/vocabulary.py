"""Makes Hugging Face tokenizers from the gpt-oss vocabulary that ships in the oss-harmony package."""

import base64
import itertools
from typing import Any

from openai_harmony import load_harmony_encoding

from evalkit.models.profile import StandIn

# The first ranks of a byte-pair vocabulary are one themselves, with every byte in it, and load far faster.
_SMALL_SIZE = 8_000
_HARMONY_ORDINARY_SIZE = 199_998
_SETTINGS_TOKENS = ["[MODEL_SETTINGS]", "[/MODEL_SETTINGS]"]
_EFFORTS = {"type": "enum", "values": ["none", "high"], "accepts_none": True, "default": "none"}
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


def _ranks(pieces: list[bytes], first: int = 0) -> dict[str, int]:
    characters = _byte_characters()
    return {piece.decode("latin-1").translate(characters): rank for rank, piece in enumerate(pieces, first)}


def _harmony_pieces(harmony: Any, size: int) -> list[bytes]:
    return [bytes(harmony._inner.decode_bytes([rank])) for rank in range(size)]


def make_tokenizer(stand_in: StandIn) -> dict[str, Any]:
    """The contents of a `tokenizer.json`."""
    harmony = load_harmony_encoding("HarmonyGptOss")
    whole = stand_in.vocabulary == "harmony"
    ranks = _ranks(_harmony_pieces(harmony, _HARMONY_ORDINARY_SIZE if whole else _SMALL_SIZE))
    special = stand_in.special_tokens + stand_in.stop_tokens
    if whole:
        last = max(harmony.encode(name, allowed_special="all")[0] for name in harmony.special_tokens_set)
        special = [harmony.decode([rank]) for rank in range(_HARMONY_ORDINARY_SIZE, last + 1)] + special
    is_special = dict.fromkeys(special, True) | dict.fromkeys(stand_in.added_tokens, False)
    new_ids = itertools.count(len(ranks))
    added = [
        {"id": ranks[text] if text in ranks else next(new_ids), "content": text, "special": flag}
        for text, flag in is_special.items()
    ]
    return _byte_pair_tokenizer(ranks, added, _WORD_PATTERN)


def make_tekken(stand_in: StandIn) -> dict[str, Any]:
    """The contents of a `tekken.json`, the file that vLLM's renderer for Mistral reads."""
    has_settings = stand_in.vocabulary == "tekken-v15"
    special = list(dict.fromkeys(stand_in.special_tokens + stand_in.stop_tokens + _SETTINGS_TOKENS * has_settings))
    merged = _harmony_pieces(load_harmony_encoding("HarmonyGptOss"), _SMALL_SIZE)[256:]
    pieces = [bytes([byte]) for byte in range(256)] + merged  # Tekken starts with the bytes in their order
    return {
        "config": {
            "pattern": _WORD_PATTERN,
            "num_vocab_tokens": len(pieces),
            "default_vocab_size": len(special) + len(pieces),
            "default_num_special_tokens": len(special),
            "version": stand_in.vocabulary.removeprefix("tekken-"),
        },
        "vocab": [
            {"rank": rank, "token_bytes": base64.b64encode(piece).decode(), "token_str": None}
            for rank, piece in enumerate(pieces)
        ],
        "special_tokens": [{"rank": rank, "token_str": text, "is_control": True} for rank, text in enumerate(special)],
    } | ({"model_settings_builder": {"reasoning_effort": _EFFORTS}} if has_settings else {})


def tokenizer_from_tekken(tekken: dict[str, Any]) -> dict[str, Any]:
    """A `tokenizer.json` with the same ids, for evalkit's worker."""
    config, named = tekken["config"], {each["rank"]: each["token_str"] for each in tekken["special_tokens"]}
    first = config["default_num_special_tokens"]
    special = {named.get(rank, f"<SPECIAL_{rank}>"): rank for rank in range(first)}
    pieces = [base64.b64decode(each["token_bytes"]) for each in tekken["vocab"][: config["default_vocab_size"] - first]]
    added = [{"id": rank, "content": text, "special": True} for text, rank in special.items()]
    return _byte_pair_tokenizer(special | _ranks(pieces, first), added, config["pattern"])


def _byte_pair_tokenizer(ranks: dict[str, int], added: list[dict[str, Any]], word_pattern: str) -> dict[str, Any]:
    merges = [
        (token[:cut], token[cut:])
        for token in ranks
        for cut in range(1, len(token))
        if token[:cut] in ranks and token[cut:] in ranks
    ]
    exact = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    byte_level = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False, "use_regex": False}
    words = {"type": "Split", "pattern": {"Regex": word_pattern}, "behavior": "Isolated", "invert": False}
    return {
        "version": "1.0",
        "added_tokens": [token | exact for token in added],
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": [words, byte_level]},
        "decoder": byte_level,
        "model": {"type": "BPE", "ignore_merges": True, "vocab": ranks, "merges": merges},
    }
