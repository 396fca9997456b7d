"""How much of the last prompt and reply a turn keeps, where they part, and who is the cause."""

import contextlib
import itertools
import json
from collections.abc import Sequence
from typing import Any

from evalkit.formats import Call
from evalkit.models.profile import ModelProfile
from evalkit.models.templates.prompt import Message, Prompt, function_tool, history_call
from evalkit.models.templates.sandbox import RefusedError, jinja_renderer
from evalkit.protocol.endpoints import Exchange, Said
from evalkit.protocol.endpoints.exchange import Reuse

_SHAPE_THE_PROMPT = ("tools", "chat_template_kwargs", "reasoning_effort", "reasoning", "thinking", "cache_salt")
_SLACK = 200  # characters by which our rough rendering of a conversation may be off


def reuse_of(last: Exchange, now: Exchange, profile: ModelProfile) -> Reuse | None:
    """None unless `now` goes on with the conversation of `last`, and the server shows the tokens of both."""
    before, after = (each.trace.prompt_ids if each.trace else each.reply.prompt_token_ids for each in (last, now))
    if not (before and after and last.prompt and now.prompt) or last.api is not now.api or last.api.is_raw:
        return None
    was_said, is_said = _said(last), _said(now)
    if _first_question(was_said) != _first_question(is_said) or len(is_said) <= len(was_said):
        return None
    written = (last.trace or last.reply).token_ids
    whole = last.prompt + ("".join(last.trace.written) if last.trace else "")
    kept, at = _shared([*before, *written], after), _shared(whole, now.prompt)
    if last.request.get("cache_salt") != now.request.get("cache_salt"):
        return Reuse(len(before), len(written), 0, 0, "the cache salt", "client")
    if kept >= len(before) + len(written) - 1:  # the token that ends a turn is never computed
        return Reuse(len(before), len(written), kept, at, "", "")
    in_reply = at >= len(last.prompt)
    if at == len(whole):
        cause = "tokens"
    elif _client_changed(last, now, in_reply):
        cause = "client"
    else:
        cause = _template_or_vllm(last, now, at, profile)
    return Reuse(len(before), len(written), kept, at, "the reply" if in_reply else _place(was_said, whole, at), cause)


def _shared(first: Sequence[Any], second: Sequence[Any]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((at for at, (one, other) in pairs if one != other), min(len(first), len(second)))


def _said(exchange: Exchange) -> list[Said]:
    own = exchange.api.said(exchange.request)
    return [*exchange.earlier, *(each for each in own if not (each.kind == "system" and each in exchange.earlier))]


def _first_question(said: list[Said]) -> Said | None:
    return next((each for each in said if each.what == "a user message"), None)


def _place(said: list[Said], text: str, at: int) -> str:
    """By the last of the request's texts that starts before that character."""
    place, cursor = "the prompt's opening", 0
    for each in said:
        if each.text.strip() and 0 <= (found := text.find(each.text.strip(), cursor)) <= at:
            cursor = found + len(each.text.strip()) * (each.kind != "system")  # a template may move those
            place = each.what if at < found + len(each.text.strip()) else f"what follows {each.what}"
    return place


def without_cache_marks(value: Any) -> Any:
    """Anthropic's clients move these on with each turn. They are not a part of the prompt."""
    if isinstance(value, dict):
        return {key: without_cache_marks(inner) for key, inner in value.items() if key != "cache_control"}
    return list(map(without_cache_marks, value)) if isinstance(value, list) else value


def _client_changed(last: Exchange, now: Exchange, in_reply: bool) -> bool:
    was_said, is_said = _said(last), _said(now)
    if in_reply:
        is_sent_back = any(each.kind == "reasoning" for each in is_said[len(was_said) :])
        return bool(last.reply.reasoning) and not is_sent_back and not now.earlier
    old, new = (json.dumps(without_cache_marks([e.request.get(key) for key in _SHAPE_THE_PROMPT])) for e in (last, now))
    return old != new or [each.text for each in was_said] != [each.text for each in is_said[: len(was_said)]]


def _template_or_vllm(last: Exchange, now: Exchange, at: int, profile: ModelProfile) -> str:
    """vLLM is the cause if the template, given the messages in their order, would have kept more."""
    old, new, said = last.prompt or "", now.prompt or "", _said(now)
    late = [each.text.strip() for each in said[len(_said(last)) :] if each.kind == "system"]
    thoughts = (each.text.strip()[:_SLACK] for each in said if each.kind == "reasoning")
    is_dropped = any(
        old.find(text, at, at + 2 * _SLACK) >= 0 and new.count(text) < old.count(text) for text in thoughts
    )
    if is_dropped and any(each.what == "a user message" for each in said[len(_said(last)) :]):
        return "template"  # formats drop the reasoning of earlier turns once the user speaks again
    is_in_use = not profile.is_rendered_by_vllm and profile.model_type != "gpt_oss"
    jinja, rendered = profile.jinja() if is_in_use else None, []
    with contextlib.suppress(RefusedError):
        render = jinja_renderer(jinja, profile.named_tokens()) if jinja else None
        rendered = [render(_as_chat(each, profile), True) for each in (last, now)] if render else []
    if at >= len(old):
        thought = (last.reply.reasoning or "").strip()
        is_left_out = rendered and thought and rendered[1].count(thought) > new.count(thought)
        return "vllm" if is_left_out and not now.earlier else "template"
    if rendered:
        lost = len(rendered[0]) - _shared(*rendered)
        return "vllm" if len(old) - at > 2 * lost + _SLACK else "template"
    question = _first_question(said)
    is_moved = question and any(0 <= new.find(text) < new.rfind(question.text.strip()) for text in late)
    return "vllm" if is_moved else ""


def _as_chat(exchange: Exchange, profile: ModelProfile) -> Prompt:
    """Only the roles, texts and their order are true to the request, whatever its endpoint."""
    messages: list[Message] = []

    def role_of(each: Said) -> str:
        roles = {"system": "system", "result": "tool"}
        return roles.get(each.kind, "user" if each.what == "a user message" else "assistant")

    for role, group in itertools.groupby(_said(exchange), role_of):
        own = list(group)
        thought, values = ("".join(e.text for e in own if e.kind == kind) for kind in ("reasoning", "argument"))
        message = {"role": role, "content": "".join(e.text for e in own if e.kind not in ("reasoning", "argument"))}
        message |= dict.fromkeys(("reasoning", "reasoning_content"), thought) if thought else {}
        call = history_call(Call(name="call", arguments={"values": values}), profile.call_id, len(messages))
        messages.append(message | ({"tool_calls": [call]} if values else {}))
    tools = [
        function_tool(name, tool.input and tool.input.value, tool.description)
        for name, tool in exchange.demands.tools.items()
    ]
    settings = Prompt.of(exchange.request, is_chat=False).settings
    return Prompt(messages, tools, settings).with_settings(profile.template_settings)
