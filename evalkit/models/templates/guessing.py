"""Guesses the keys of a profile that its author left out, from the chat template and the tokenizer."""

import re
from typing import Any

from evalkit.models.sources.checkpoint import Checkpoint
from evalkit.models.templates.deriving import Deriver
from evalkit.models.templates.markup import MARKER, reasoning_blocks
from evalkit.models.templates.prompt import DEFAULT_CALL_ID, Prompt
from evalkit.models.templates.samples import ANSWER, SAMPLE_PROMPT, THOUGHT, sample_texts, thinking_switch
from evalkit.models.templates.sandbox import RefusedError, Render, jinja_renderer

_ABOUT_A_TURN = re.compile(r"think|tool|call|ARGS|DSML", re.IGNORECASE)
_KIMI_MARKER, _KIMI_CALL_ID = "<|tool_call_argument_begin|>", "functions.{name}:{index}"
_USUAL_TOKENS = {"bos_token": "<s>", "eos_token": "</s>"}


def guess_keys(
    jinja: str | None, checkpoint: Checkpoint | None, stand_in: dict[str, Any] | None, settings: dict[str, Any]
) -> tuple[dict[str, Any], dict[str, str]]:
    """The keys, and for each what it was guessed from."""
    if not jinja:
        keys = _from_tokens(list(checkpoint.added_tokens) if checkpoint else [])
        return keys, dict.fromkeys(keys, "from the names of the tokenizer's added tokens")
    keys, reasons = {}, {}
    if checkpoint:
        tokens, named, stops = list(checkpoint.added_tokens), checkpoint.named_tokens, checkpoint.stop_tokens
        ends = [each for each in _markers_after_answer(jinja_renderer(jinja, named), tokens) if each in tokens]
        if ends and not set(ends) & set(stops):
            keys["stop_token"], stops = ends[-1], [*stops, ends[-1]]
            reasons["stop_token"] = "it ends a turn in the chat template, though the checkpoint does not list it"
    else:
        if not stand_in:
            keys["stand_in"] = stand_in = _stand_in(jinja)
            reasons["stand_in"] = "no tokenizer is named, so what looks like a marker in the template is one token"
        stops = stand_in["stop_tokens"]
        tokens = [*stand_in.get("special_tokens", []), *stand_in["added_tokens"], *stops]
        named = {"eos_token": stops[0]} | stand_in["settings"]
    if _KIMI_MARKER in jinja:
        keys["call_id"], reasons["call_id"] = _KIMI_CALL_ID, "Kimi's scheme, since the template has Kimi's markers"
    deriver = Deriver(jinja_renderer(jinja, named), tuple(stops), keys.get("call_id", DEFAULT_CALL_ID))
    landmarks = _landmarks(deriver, tokens, settings)
    if "reasoning_end" not in landmarks:  # history may drop the reasoning that the model writes
        landmarks = _with_block(landmarks, jinja)
    return keys | landmarks, reasons | dict.fromkeys(landmarks, "from sample turns, as the chat template writes them")


def _from_tokens(tokens: list[str]) -> dict[str, Any]:
    markers = [token for token in tokens if _ABOUT_A_TURN.search(token)]
    return _with_block({"markers": markers}, " ".join(markers)) if markers else {}


def _with_block(keys: dict[str, Any], text: str) -> dict[str, Any]:
    for block in reasoning_blocks(text):
        if block.closer in text:
            return keys | {
                "markers": list(dict.fromkeys([*keys.get("markers", []), *block])),
                "reasoning_end": block.closer,
            }
    return keys


def _stand_in(jinja: str) -> dict[str, Any]:
    ends = _markers_after_answer(jinja_renderer(jinja, _USUAL_TOKENS), [])
    stop = ends[-1] if ends else _USUAL_TOKENS["eos_token"]
    added = [marker for marker in dict.fromkeys(MARKER.findall(jinja)) if marker != stop]
    return {"added_tokens": added, "stop_tokens": [stop], "settings": {"bos_token": _USUAL_TOKENS["bos_token"]}}


def _markers_after_answer(render: Render, tokens: list[str]) -> list[str]:
    try:
        ending = render(Prompt().then({"role": "assistant", "content": ANSWER}), False).partition(ANSWER)[2]
    except RefusedError:
        return []
    return sorted(_markers_in(ending, tokens), key=ending.rindex)


def _markers_in(text: str, tokens: list[str]) -> list[str]:
    """Those of the tokenizer's added `tokens` that `text` holds, and all else in it that looks like a marker."""
    own = [token for token in tokens if token in text and len(token.strip()) > 2 and not token.strip().isalnum()]
    return list(dict.fromkeys([*own, *MARKER.findall(text)]))


def _landmarks(deriver: Deriver, tokens: list[str], settings: dict[str, Any]) -> dict[str, Any]:
    """A profile's `markers`, `reasoning_end`, `call_start` and `call_end`, where the sample turns show them."""
    switch = thinking_switch(deriver.render, settings)
    texts = sample_texts(deriver, settings | (switch.on if switch else {}))
    written = "\n".join(text for _, text in texts)
    function = SAMPLE_PROMPT.tools[0]["function"]
    own_words = {function["name"], *function["parameters"]["properties"]}  # some formats make tags of these
    markers = [each for each in _markers_in(written, tokens) if each.strip("</>") not in own_words]
    found = _with_block({"markers": markers}, written)
    answer = next((text for turn, text in texts if not turn.calls), "")
    if "reasoning_end" not in found and THOUGHT in answer:
        found["reasoning_end"] = answer.partition(THOUGHT)[2].partition(ANSWER)[0].strip()
    if call := next((text for turn, text in texts if turn.calls), ""):
        before, _, after = call.partition(function["name"])
        before = before.rpartition(found.get("reasoning_end") or THOUGHT)[2]
        starts, ends = ([each for each in markers if each in part and each not in answer] for part in (before, after))
        found["call_start"] = min(starts, key=before.index, default=None)
        found["call_end"] = max((e for e in ends if e not in deriver.stop_tokens), key=after.rindex, default=None)
    found["markers"] = list(dict.fromkeys([*found["markers"], *deriver.stop_tokens]))
    return {key: value for key, value in found.items() if value}
