"""Holds the prompt to the request. Templates trim, quote and escape text, so only letters and digits are compared."""

import functools
import json
import re
import unicodedata

from evalkit.checks.check import Evidence, NotApplicableError, check
from evalkit.core import Finding
from evalkit.protocol.endpoints import Demands, Exchange, Said

_ESCAPE = re.compile(r"\\+(?:u([0-9a-fA-F]{4})|x([0-9a-f]{2})|U[0-9a-f]{8}|[nrtbf])")
_NOT_COMPARED = re.compile(r"[\W_\U00010000-\U0010ffff]+")
_DISTINCTIVE = 16  # characters; a shorter text can turn up again by chance
_CHANGE_THE_PROMPT = ("truncate_prompt_tokens", "chat_template")
PROMPT_KINDS = {
    "lacking": "the prompt lacks {subject}: {wanted!q:100}",
    "repeated": "the prompt has {subject} {got} times: {wanted!q:100}",
    "out_of_order": "the prompt lacks {subject}, or has it out of order: {wanted!q:100}",
}


@check(77, "the prompt does not hold what the request says", PROMPT_KINDS)
def prompt(evidence: Evidence) -> Finding | None:
    """A message, tool, argument, result or current reasoning is missing from the prompt, is there twice, or is out of
    order.
    """
    return prompt_problem(evidence)


def prompt_problem(evidence: Evidence) -> Finding | None:
    exchange, request, profile = evidence.exchange, evidence.exchange.request, evidence.profile
    if exchange.prompt is None:
        raise NotApplicableError("the server does not show the prompt")
    if any(request.get(key) for key in _CHANGE_THE_PROMPT) or request.get("truncation") == "auto":
        raise NotApplicableError("the request changes how the prompt is made")
    said = [*exchange.earlier, *exchange.api.said(request, exchange.reply.index), *_tools_said(exchange.demands)]
    seen, template = _letters(exchange.prompt), evidence.template
    # With thinking off, a template may leave all reasoning out.
    takes_reasoning = exchange.demands.thinking and bool(re.search(r"""[.'"]reasoning(_content)?\b""", template))
    last_user = max((at for at, each in enumerate(said) if each.what == "a user message"), default=-1)
    times_seen, given = functools.cache(seen.count), functools.cache(lambda: _all_given(exchange))
    times_given = functools.cache(lambda text: max(given().count(text), 1) + _letters(template).count(text))
    cursor = start = 0  # where the last text ended, and where those start that may come in any order
    for at, each in enumerate(said):
        # A template may cut reasoning out of an assistant's text.
        own = each.text.rpartition(profile.reasoning_end or "\0")[2] if "assistant" in each.what else each.text
        text, is_current = _letters(own), at > last_user
        is_optional = each.kind == "aside" or (each.kind == "reasoning" and not (is_current and takes_reasoning))
        if (count := times_seen(text) if text else 1) == 0 and not is_optional:
            return Finding("lacking", "prompt", each.what, each.text)
        if count > 1 and len(text) >= _DISTINCTIVE and count > times_given(text):
            return Finding("repeated", "prompt", each.what, each.text, count)
        if each.kind in ("message", "argument", "result"):
            # A template may sort one call's keys, or put results in the order of their calls.
            start = start if each.kind != "message" and at and said[at - 1].kind == each.kind else cursor
            if (found := seen.find(text, start)) < 0:
                return Finding("out_of_order", "prompt", each.what, each.text)
            cursor = max(cursor, found + len(text))
    return None


def _tools_said(demands: Demands) -> list[Said]:
    """A server may leave out the tools that cannot be called."""
    names = [] if demands.tool_choice == "none" else demands.allowed_tools or list(demands.tools)
    tools = {name: demands.tools[name] for name in names if name in demands.tools}
    return [Said("a tool", name.removeprefix(tool.namespace), "tool") for name, tool in tools.items()] + [
        Said("a tool's description", tool.description, "tool") for tool in tools.values()
    ]


def _all_given(exchange: Exchange) -> str:
    request = {key: value for key, value in exchange.request.items() if key != "vllm_xargs"}
    given = json.dumps([request, [each.text for each in exchange.earlier]], ensure_ascii=False)
    return _letters(given)


def _letters(text: str) -> str:
    return _NOT_COMPARED.sub("", unescaped(text))


def unescaped(text: str) -> str:
    """The same however often JSON or Python has quoted it, apart from white space."""
    return unicodedata.normalize("NFKD", _ESCAPE.sub(lambda found: chr(int(found[1] or found[2] or "20", 16)), text))
