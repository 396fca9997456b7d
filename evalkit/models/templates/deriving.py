"""Derives a turn's spelling: the difference between a conversation rendered with the turn and without it.

A template shows how a turn is written into history. That is evidence of what a model writes, and no proof.
"""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from evalkit.core import UnsupportedError
from evalkit.formats import Turn
from evalkit.models.templates.markup import MARKER, ReasoningBlock, reasoning_blocks
from evalkit.models.templates.prompt import (
    DEFAULT_CALL_ID,
    Message,
    Prompt,
    function_tool,
    history_call,
    results_of,
    with_arguments_as_text,
)
from evalkit.models.templates.sandbox import RefusedError, Render

_ANCHOR = "Zq7anchor"  # ends the last message, since a further turn can change how the earlier ones are rendered
_PIECE = re.compile(rf"{MARKER.pattern}|\w+|\S")
_PRINTED_BLOCK = re.compile(r"""type['"]: ?['"]thinking""")
_MISTRAL_ID = re.compile(r"\[CALL_ID\]\w{9}")  # the server adds it to history, and Mistral's own grammar forbids it


class Spelled(NamedTuple):
    text: str
    guess: str = ""  # what evalkit added to the template's own text

    def tight(self, turn: Turn) -> str:
        """Without the white space before the answer, which a JSON grammar forbids."""
        before, answer, after = self.text.rpartition(turn.content) if turn.content else ("", "", self.text)
        return before.rstrip() + answer + after


@dataclass(frozen=True)
class Deriver:
    render: Render
    stop_tokens: tuple[str, ...]  # the first is the end of sequence
    call_id: str = DEFAULT_CALL_ID
    block: ReasoningBlock | None = None  # set if the model is known to reason, whatever its history shows
    is_jinja: bool = True  # else a server renders it, and logs as an error each message that it refuses

    def spell(self, turn: Turn, prompt: Prompt) -> Spelled:
        """Reasoning is left out where the prompt has closed it, or where the format has none."""
        prompt = _anchored(prompt, turn)
        try:
            opening = self.render(prompt, True).partition(_ANCHOR)[2]
        except RefusedError as error:
            raise UnsupportedError(f"its chat template refuses this request: {error}") from None
        blocks = reasoning_blocks(opening)
        opened = next((each for each in blocks if opening.rstrip().endswith(each.opener)), None)
        if not opened and any(each.closer in opening for each in blocks):
            turn = turn.model_copy(update={"reasoning": None})
        found, problems = [], []
        for message in _messages_for(turn, self.call_id, prompt.call_count):
            try:
                found.append(self._whole(self._difference(prompt, message, opening), turn))
            except RefusedError as error:
                problems.append(str(error))
                continue
            # For an empty text, some templates write a block that a model would not.
            if self.is_jinja and turn.calls and message["content"] == "":
                with contextlib.suppress(RefusedError):
                    bare = self._whole(self._difference(prompt, message | {"content": None}, opening), turn)
                    found[-1] = min(found[-1], bare, key=lambda text: len("".join(text.split())))
            if _shows(found[-1], turn.reasoning) and not _prints_python(found[-1], turn):
                break
        if not found:
            raise UnsupportedError(f"its chat template does not write this turn: {problems[0]}")
        text = max(found, key=lambda each: (_shows(each, turn.reasoning), not _prints_python(each, turn)))
        if (
            turn.calls
            and turn.content
            and not turn.reasoning
            and self._takes_for_reasoning(turn, prompt, opening, text)
        ):
            raise UnsupportedError("its chat template writes the text beside a call as reasoning")
        if self.block and not blocks and self.block.closer not in text and self._usually_opens(prompt):
            raise UnsupportedError("its chat template opens the reasoning for other turns and not for this one")
        return self._with_reasoning(text, turn.reasoning or "", opened)

    def _usually_opens(self, prompt: Prompt) -> bool:
        with contextlib.suppress(RefusedError):
            first = self.render(replace(prompt, messages=Prompt().messages), True).rstrip()
            return any(first.endswith(block.opener) for block in reasoning_blocks(first))
        return False

    def _takes_for_reasoning(self, turn: Turn, prompt: Prompt, opening: str, text: str) -> bool:
        thought = Turn(reasoning=turn.content, calls=turn.calls)
        for message in _messages_for(thought, self.call_id, prompt.call_count):
            with contextlib.suppress(RefusedError):
                if self._whole(self._difference(prompt, message, opening), thought) == text:
                    return True
        return False

    def _difference(self, prompt: Prompt, message: Message, opening: str) -> str:
        if any(isinstance(call["function"]["arguments"], str) for call in message.get("tool_calls", [])):
            prompt = replace(prompt, messages=list(map(with_arguments_as_text, prompt.messages)))
        try:
            rendered = self.render(prompt.then(message), False)
        except RefusedError as refusal:  # some renderers take no conversation that ends with the assistant
            answers = results_of(message.get("tool_calls", [])) or [{"role": "user", "content": "Go on."}]
            try:
                rendered = self.render(prompt.then(message, *answers), True)
            except RefusedError:
                raise refusal from None
        if not opening or _ANCHOR not in rendered:
            before = self.render(prompt, True)
            if not rendered.startswith(before):
                raise RefusedError("the conversation with the turn does not start as the prompt does")
            return rendered.removeprefix(before)
        return _after(opening, rendered.partition(_ANCHOR)[2])

    def _whole(self, text: str, turn: Turn) -> str:
        """The text up to where the server would stop the model, if that leaves nothing of the turn out."""
        text = _MISTRAL_ID.sub("", text)
        stops = [(text.index(token), token) for token in self.stop_tokens if token in text]
        if stops:
            end, token = min(stops)
            text = text[:end] if token == self.stop_tokens[0] else text[:end] + token
        else:
            text = text.rstrip("\n")
        if _PRINTED_BLOCK.search(text) and not _PRINTED_BLOCK.search(str(turn)):
            raise RefusedError("it takes no blocks of content")
        names = [call.name for call in turn.calls]
        if any(text.count(name) < names.count(name) for name in names):
            raise RefusedError("it leaves out a call")
        keys = [key for call in turn.calls for key in call.arguments if key.isascii() and key.isidentifier()]
        if not all(key in text for key in keys):
            raise RefusedError("it leaves out an argument")
        if not _shows(text, turn.content):
            raise RefusedError("it leaves out the text beside a call" if names else "it leaves out the answer")
        return text

    def _with_reasoning(self, text: str, reasoning: str, opened: ReasoningBlock | None) -> Spelled:
        """Many templates drop reasoning from history, though the model wrote it."""
        if opened and not (opened.closer in text and _shows(text, reasoning)):
            rest = text.partition(opened.closer)[2] if opened.closer in text else text
            return Spelled(f"{reasoning}{opened.closer}{rest}", "the reasoning, which the prompt opens, is put back")
        if self.block and not _shows(text, reasoning):
            opener, closer = self.block
            rest = text.partition(closer)[2] if closer in text else text
            return Spelled(f"{opener}\n{reasoning}\n{closer}{rest}", "the reasoning block is put back")
        return Spelled(text)


def _anchored(prompt: Prompt, turn: Turn) -> Prompt:
    *earlier, last = prompt.messages
    tools = prompt.tools or [function_tool(name) for name in dict.fromkeys(call.name for call in turn.calls)]
    return replace(prompt, messages=[*earlier, last | {"content": f"{last['content']} {_ANCHOR}"}], tools=tools)


def _after(opening: str, rendered: str) -> str:
    """What follows `opening`. White space may differ, and history may lack the prompt's reasoning markers."""
    if rendered.startswith(opening):
        return rendered.removeprefix(opening)
    end, theirs = 0, _PIECE.finditer(rendered)
    for piece in _PIECE.finditer(opening):
        if not (same := next(theirs, None)) or same[0] != piece[0]:
            unmatched = opening[piece.start() :]
            for block in reasoning_blocks(unmatched):
                unmatched = unmatched.replace(block.opener, "").replace(block.closer, "")
            if unmatched.strip():
                raise RefusedError(f"the prompt ends with {opening[piece.start() :]!r}, and history does not")
            return rendered[end:].lstrip()
        end = same.end()
    return rendered[end:].lstrip() if opening[-1].isspace() else rendered[end:]


def _messages_for(turn: Turn, call_id: str, earlier_calls: int) -> Iterator[Message]:
    """The turn in each form that templates are known to want, starting with the one that vLLM gives them."""
    content, reasoning = turn.content or "", turn.reasoning
    forms: list[dict[str, Any]] = [{}]
    if reasoning:
        blocks = [
            {"type": "thinking", "thinking": reasoning},
            *([{"type": "text", "text": content}] if content else []),
        ]
        forms = [{"reasoning": reasoning, "reasoning_content": reasoning}, {"thinking": reasoning}, {"content": blocks}]
    calls = [history_call(call, call_id, earlier_calls + index) for index, call in enumerate(turn.calls)]
    messages = [
        {"role": "assistant", "content": content, **({"tool_calls": calls} if calls else {}), **f} for f in forms
    ]
    yield from messages
    if calls:
        yield from map(with_arguments_as_text, messages)


def _shows(text: str, part: str | None) -> bool:
    return (part or "").strip() in text


def _prints_python(text: str, turn: Turn) -> bool:
    """A template that prints a whole dictionary of arguments expected them as text."""
    return any(call.arguments and str(call.arguments) in text for call in turn.calls)
