"""The catalog's bugs, of either front end, that a model can show with its own flags."""

from collections.abc import Iterator
from typing import Any

from evalkit.formats import Case, Turn
from evalkit.models.profile import ModelProfile, load_model
from evalkit.models.thinking import Thinking
from evalkit.sources.catalog_bugs import bugs_sharing, has_flags_for, named_parsers
from evalkit.sources.suites.selection import Selection


def cases(selection: Selection) -> Iterator[Case]:
    profile, parsers = load_model(selection.model), named_parsers(selection.model)
    thinking = Thinking.of(profile)
    thinks = thinking.has_parser and not thinking.is_off_by_default
    bugs = {
        case.id: case
        for case in bugs_sharing(selection.model, parsers, "rust")
        if _can_show(case, profile, parsers, thinks)
    }
    for _, case in selection.sample((name, bugs[name]) for name in selection.parts_among(bugs)):
        yield _for_model(case, None if thinks else thinking.usual_settings)


def _can_show(case: Case, profile: ModelProfile, parsers: set[tuple[str, str]], thinks: bool) -> bool:
    """A raw script takes both of its parsers, and any other the one that it is about."""
    own, has_tools = named_parsers(case.model), bool(case.request.get("tools"))
    is_raw = any(not isinstance(line, Turn) for part in case.parts for line in part.script or [])
    needed = {each for each in own if is_raw or (each[0] == "tool-call-parser") == has_tools}
    has_parsers = case.tags.get("parsers") == "any" or (bool(needed) and needed <= parsers)
    needs_thought = "reasoning-parser" in dict(own) and (is_raw or not has_tools or bool(case.steps or case.cut_after))
    has_flags = has_flags_for(case, profile.options)
    return has_parsers and has_flags and (thinks or not needs_thought) and not (case.build_wide or "doubt" in case.tags)


def _for_model(case: Case, without_thought: dict[str, Any] | None) -> Case:
    """`without_thought` holds the template's settings for a model that is not to reason."""
    document: dict[str, Any] = case.as_document() | {"options": {}, "controls": []}
    if without_thought is not None:
        document["script"] = [
            line | {"reasoning": None} if isinstance(line, dict) else line for line in document.get("script", [])
        ] or None
        document.get("expect", {}).pop("reasoning", None)
        document["request"] = case.request | ({"chat_template_kwargs": without_thought} if without_thought else {})
    controls = [_for_model(control, without_thought) for control in case.control_cases]
    return Case.model_validate(document).model_copy(update={"controls": controls})
