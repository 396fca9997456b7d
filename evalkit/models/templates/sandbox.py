"""Renders a chat template as transformers does, in Jinja's sandbox."""

import functools
import json
from collections.abc import Callable
from datetime import datetime
from typing import Any, NoReturn

from jinja2 import Template, TemplateError, TemplateSyntaxError, nodes
from jinja2.ext import Extension, loopcontrols
from jinja2.parser import Parser
from jinja2.sandbox import ImmutableSandboxedEnvironment

from evalkit.core import InputError
from evalkit.models.templates.prompt import Prompt

Render = Callable[[Prompt, bool], str]  # the flag asks for the generation prompt


class RefusedError(Exception):
    """The template does not render this conversation."""


class _Generation(Extension):
    """`{% generation %}` marks text for training, and changes nothing in it."""

    tags = {"generation"}

    def parse(self, parser: Parser) -> list[nodes.Node]:
        next(parser.stream)
        return parser.parse_statements(("name:endgeneration",), drop_needle=True)


def _raise_exception(message: str) -> NoReturn:
    raise TemplateError(message)


def _to_json(
    value: Any, ensure_ascii: bool = False, indent: Any = None, separators: Any = None, sort_keys: bool = False
) -> str:
    return json.dumps(value, ensure_ascii=ensure_ascii, indent=indent, separators=separators, sort_keys=sort_keys)


@functools.lru_cache(maxsize=16)
def _compiled(source: str) -> Template:
    environment = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=[_Generation, loopcontrols]
    )
    environment.filters["tojson"] = _to_json
    environment.globals |= {"raise_exception": _raise_exception, "strftime_now": datetime.now().strftime}
    try:
        return environment.from_string(source)
    except TemplateSyntaxError as error:
        raise InputError(f"the chat template is not valid Jinja: line {error.lineno}: {error.message}") from None


def jinja_renderer(source: str, named_tokens: dict[str, str]) -> Render:
    """`named_tokens` are the tokenizer's `bos_token`, `eos_token` and the like."""
    template = _compiled(source)

    def render(prompt: Prompt, opens_turn: bool) -> str:
        given = {"messages": prompt.messages, "tools": prompt.tools or None, "add_generation_prompt": opens_turn}
        try:
            return template.render(named_tokens | prompt.settings | given)
        except Exception as error:  # a template is a program, and can raise whatever Python can
            raise RefusedError(" ".join(str(error).split())[:200] or type(error).__name__) from None

    return render
