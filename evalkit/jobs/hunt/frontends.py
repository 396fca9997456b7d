"""Holds the Rust front end to the Python one. Where they differ, the model's template says which is right."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from evalkit.formats import Case
from evalkit.jobs.hunt.oracle import Oracle, Send
from evalkit.jobs.hunt.outcomes import Outcome
from evalkit.models.templates.prompt import Prompt
from evalkit.models.templates.sandbox import RefusedError, jinja_renderer
from evalkit.protocol.endpoints.reply import quoted
from evalkit.running.wording import symptom
from evalkit.sources.turns.twists import Example, Repertoire

_PRINTED_PART = re.compile(r"""['"]type['"]: ?['"]text['"]""")
_BEFORE, _AFTER = 12, 24  # characters around the place where two prompts part


@dataclass(frozen=True)
class Difference:
    what: str
    right: str  # python, rust, or empty if the template does not tell
    sample: str = field(default="", compare=False)


class FrontEnds(Oracle):
    """As an oracle it judges prompts alone, so that a prompt which is always wrong hides no fault in a reply."""

    def __init__(self, repertoire: Repertoire, model: str, send: Send, python: Send) -> None:
        super().__init__(repertoire, model, send)
        self.python, profile = python, repertoire.abilities.profile
        jinja = None if profile.is_rendered_by_vllm else profile.jinja()
        self._render = jinja_renderer(jinja, profile.named_tokens()) if jinja else None

    def case(self, example: Example) -> Case | None:
        if (case := self.written(example)) is None or case.steps:
            return case
        own, other = self._send(case).prompt, self.python(case).prompt
        if not (own and other) or own == other or other != self._by_the_template(example):
            return case
        wanted = _parting(other, own, len(other))  # as little of the prompt as the wrong one lacks
        lacked = (part for part in (_parting(other, own, _BEFORE), wanted) if part not in own)
        match = {"contains": part} if (part := next(lacked, "")) else {"excludes": _parting(own, other, _BEFORE)}
        return case.replace(expect={"prompt": match})

    def outcome(self, example: Example) -> Outcome:
        if (case := self.case(example)) is None or case is self.written(example):
            return Outcome()
        outcome = self._send(case)
        return replace(outcome, findings=tuple(each for each in outcome.findings if each.check == "expect.prompt"))

    def differences(self, example: Example, case: Case) -> Iterator[Difference]:
        """`case` is the example with its right reply, if it has one."""
        own, other = self._send(case), self.python(case)
        if own.prompt and other.prompt and own.prompt != other.prompt:
            right = {own.prompt: "rust", other.prompt: "python"}.get(self._by_the_template(example), "")
            rust, python = (
                quoted(_parting(*each, _BEFORE)) for each in [(own.prompt, other.prompt), (other.prompt, own.prompt)]
            )
            yield Difference(f"the prompt has {python} on Python and {rust} on Rust", right)
        elif own.prompt and other.prompt and own.prompt_tokens != other.prompt_tokens:
            yield Difference("the prompt has the same text, in other tokens", "")
        if {own.verdict, other.verdict} == {"pass", "fail"}:
            wrong, name, right = (own, "Rust", "python") if own.findings else (other, "Python", "rust")
            yield Difference(f"on {name}, {symptom(next(iter(wrong.symptoms)).fault)}", right)
        elif own.verdict == other.verdict == "pass" and own.written == other.written:
            for key in sorted(own.reply.keys() & other.reply.keys() - case.expect.model_fields_set):
                if _bare(own.reply[key]) != _bare(other.reply[key]):
                    python, rust = (quoted(each.reply[key], 80) for each in (other, own))
                    sample = f"For {quoted(own.written[-80:])}, Python gives {python} and Rust {rust}"
                    yield Difference(f"a turn that no template writes gives other {key}", "", sample)

    def _by_the_template(self, example: Example) -> str:
        """The prompt for the same conversation on the chat endpoint. Empty if there is no template to tell it."""
        chat = self.written(tuple(twist for twist in example if twist.kind not in ("responses", "messages")))
        if not (self._render and chat and chat.endpoint == "chat"):
            return ""
        prompt, given = Prompt.of(chat.request, is_chat=True), chat.request["messages"]
        # A message in parts goes in as it is. If the template cannot read parts, it does not say how to join them.
        messages = [
            passed | {"content": own["content"]} if isinstance(own.get("content"), list) else passed
            for passed, own in zip(prompt.messages, given, strict=True)
        ]
        prompt = Prompt(messages, chat.request.get("tools") or [], prompt.settings)
        with contextlib.suppress(RefusedError):
            text = self._render(prompt.with_settings(self.repertoire.abilities.profile.template_settings), True)
            parts = [
                part["text"] for each in given if isinstance(each.get("content"), list) for part in each["content"]
            ]
            return text if all(map(text.__contains__, parts)) and not _PRINTED_PART.search(text) else ""
        return ""


def _parting(text: str, other: str, before: int) -> str:
    at = next(
        (at for at, pair in enumerate(zip(text, other, strict=False)) if pair[0] != pair[1]), min(len(text), len(other))
    )
    return text[max(at - before, 0) : at + _AFTER]


def _bare(value: object) -> object:
    return (value.strip() if isinstance(value, str) else value) or None
