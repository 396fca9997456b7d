"""Spells a turn for one request, as the profile says or as its chat template shows."""

import functools
from typing import Any

import httpx2

from evalkit.core import EvalkitError, UnsupportedError
from evalkit.core.progress import say
from evalkit.formats import Case, Turn
from evalkit.models.profile import ModelProfile
from evalkit.models.templates.prompt import Prompt, with_arguments_as_text
from evalkit.models.templates.sandbox import RefusedError
from evalkit.protocol.endpoints import error_text
from evalkit.servers.backends.protocol import Server

_RENDER_SECONDS = 60
_say_once = functools.cache(say)


def spellings(
    turn: Turn, case: Case, profile: ModelProfile, server: Server | None = None, both: bool = False
) -> list[str]:
    """What the model would write, and its second choice too, if `both` or if the request asks for a grammar."""
    if turn.layout == "answer-only" and not turn.calls:
        return [turn.content or ""]
    texts, end = _as_usual(turn, case, profile, server, both), profile.reasoning_end
    if turn.layout == "answer-only":
        return [text.partition(end)[2].lstrip() if end and end in text else text for text in texts]
    if turn.layout == "calls-in-reasoning":
        if not end or end not in texts[0]:
            raise UnsupportedError(f"the model profile {profile.id} writes no end of reasoning for this request")
        reasoning, _, calls = texts[0].partition(end)
        stop = next((token for token in profile.stop_tokens() if calls.endswith(token)), "")
        return [reasoning + calls.removesuffix(stop) + end + stop]
    return texts


def _as_usual(turn: Turn, case: Case, profile: ModelProfile, server: Server | None, both: bool) -> list[str]:
    demands = case.api.demands(case.request)
    has_grammar = both or demands.constraint or demands.tool_choice in ("required", "named")
    if profile.spelling is not None:
        layouts = (False, True) if has_grammar else (False,)
        texts = [profile.spell(turn, thinking=demands.thinking, constrained=each) for each in layouts]
        if not all(call.name in texts[-1] for call in turn.calls):
            raise UnsupportedError(f"the model profile {profile.id} does not say how to spell these calls")
        if turn.calls and turn.content and turn.content.strip() not in texts[0]:
            raise UnsupportedError(f"the model profile {profile.id} writes no text beside a call")
        return list(dict.fromkeys(texts))
    if case.api.is_raw and not turn.calls:  # no template writes that prompt, so there is no format to follow
        return [turn.content or ""]
    profile = _as_served(profile, server)
    render = functools.partial(_rendered_by, server) if server and profile.is_rendered_by_vllm else None
    deriver = profile.deriver(render)
    prompt = Prompt.of(case.request, case.endpoint == "chat", profile.call_id).with_settings(profile.template_settings)
    try:
        spelled = deriver.spell(turn, prompt)
        _check_is_readable(spelled.text, turn, case, profile, server)
    except UnsupportedError as error:
        raise UnsupportedError(f"model {profile.id}: {error}") from None
    if spelled.guess:
        _say_once(f"Note: some turns of {profile.id} are guessed, since its history drops reasoning: {spelled.guess}")
    tight = spelled.tight(turn)
    return list(dict.fromkeys([spelled.text, *([tight, *_bare(tight, turn, profile)] if has_grammar else [])]))


def _bare(text: str, turn: Turn, profile: ModelProfile) -> list[str]:
    """An answer without the markup that the template puts around it, or with that which a JSON grammar demands."""
    if not turn.content or turn.calls:
        return []
    if profile.model_type == "gpt_oss":
        return [text.replace("<|channel|>final<|message|>", "<|channel|>final <|constrain|>json<|message|>")]
    before, found, _ = text.rpartition(turn.content)
    reasoning, end, _ = before.partition(profile.reasoning_end or "\0")
    return [before + found, reasoning + end + found] if found else []


def _as_served(profile: ModelProfile, server: Server | None) -> ModelProfile:
    """A patch, an --option or the choice of parsers may have changed what the profile asked for."""
    if not server or not server.is_ours:
        return profile
    template = server.options.get("chat-template") or profile.chat_template
    return profile.model_copy(update={"options": server.options, "chat_template": template})


def _check_is_readable(text: str, turn: Turn, case: Case, profile: ModelProfile, server: Server | None) -> None:
    """A reply that this set-up could never get right must not count against vLLM."""
    if case.expect.reasoning and turn.reasoning and turn.reasoning.strip() not in text:
        raise UnsupportedError("the case expects reasoning, and its chat template writes none for this request")
    has_no_parser = server and server.is_ours and not profile.options.get("reasoning-parser")
    if has_no_parser and profile.reasoning_end and profile.reasoning_end in text:
        raise UnsupportedError(
            f"it writes {profile.reasoning_end}, and the server has no --reasoning-parser to read it"
        )


def _rendered_by(server: Server, prompt: Prompt, opens_turn: bool) -> str:
    """The prompt as vLLM's own renderer writes it, for the models that have no Jinja."""
    asked = {
        "messages": [with_arguments_as_text(message) for message in prompt.messages],
        "tools": prompt.tools or None,
        "chat_template_kwargs": prompt.settings or None,
        "add_generation_prompt": opens_turn,
    }
    return str(_post(server, "/detokenize", {"tokens": _post(server, "/tokenize", asked)["tokens"]})["prompt"])


def _post(server: Server, path: str, body: dict[str, Any]) -> dict[str, Any]:
    try:
        with httpx2.Client(trust_env=False, verify=False, timeout=_RENDER_SECONDS) as client:
            reply = client.post(server.base_url + path, json=body | {"model": server.model_name})
        answer = dict(reply.json())
    except (httpx2.HTTPError, ValueError) as error:
        raise EvalkitError(f"the server did not render a turn: {error}") from None
    if reply.is_error:
        raise RefusedError(error_text(answer)[:200])
    return answer
