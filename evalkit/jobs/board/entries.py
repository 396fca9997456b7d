"""From recipes to the servers that a board starts. Recipes that are the same server share one."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from evalkit.core import EvalkitError
from evalkit.core.paths import digest
from evalkit.models.profile import load_model
from evalkit.models.sources.documents import PARSER_OPTIONS
from evalkit.models.sources.naming import profile_file
from evalkit.models.sources.recipes import Recipe
from evalkit.models.templates.published import is_published, template_origin
from evalkit.servers.serving.hardware_flags import concerns_hardware, variable_concerns_hardware

NO_TOOL_PARSER = "it names no tool parser"
ROOMY_CONTEXT = 131_072  # every case of a board fits
_BEARS_ON_NO_REPLY = re.compile(r"served-model-name|max-num-.*|speculative-config|enforce-eager|VLLM_.*_TIMEOUT.*")
_SET_THE_COST = (*PARSER_OPTIONS, "max-model-len", "tool-strict-level", "structured-outputs-config")
_NAMES = ("id", "weights", "tokenizer", "revision", "guessed", "frontend")


class Entry(NamedTuple):
    recipe: Recipe
    line: str = ""  # a profile with the recipe's whole line
    server: str = ""  # one with only what bears on replies
    parsers: str = ""  # the first server that has the same parsers, on which their cost is measured
    stand_in: str = ""  # what is not the model's own
    not_judged: str = ""


def entries_of(recipes: Iterable[Recipe], are_named: bool) -> list[Entry]:
    """A recipe with no tool parser is tried only if it is named, since most of those do not chat."""
    profiles: dict[str, str] = {}
    first_with_parsers: dict[str, str] = {}

    def shared(document: dict[str, Any]) -> str:
        return profiles.setdefault(_identity(document), profile_file(document))

    entries = []
    for recipe in recipes:
        try:
            if not (are_named or recipe.has_tool_parser):
                entries.append(Entry(recipe, not_judged=NO_TOOL_PARSER))
                continue
            server = shared(reduced := _reduced(whole := recipe.document()))
            parsers = first_with_parsers.setdefault(
                repr([reduced["options"].get(name) for name in _SET_THE_COST]), server
            )
            entries.append(Entry(recipe, shared(whole), server, parsers, _stand_in(whole)))
        except EvalkitError as error:
            entries.append(Entry(recipe, not_judged=str(error)))
    return entries


def _identity(document: dict[str, Any]) -> str:
    """Sizes of one model have other names, and often the same small files."""
    checkpoint = load_model(profile_file(document)).checkpoint()
    files = checkpoint and checkpoint.model_dump(exclude={"folder", "revision", "architecture", "takes_media"})
    return digest([files, {key: value for key, value in document.items() if key not in _NAMES}])


def _reduced(document: dict[str, Any]) -> dict[str, Any]:
    def kept(key: str, is_hardware: Any) -> dict[str, Any]:
        given = document.get(key, {}).items()
        return {name: value for name, value in given if not (is_hardware(name) or _BEARS_ON_NO_REPLY.fullmatch(name))}

    options = kept("options", concerns_hardware)
    if (load_model(profile_file(document)).context or ROOMY_CONTEXT) >= ROOMY_CONTEXT:
        options.pop("max-model-len", None)
    rest = {key: value for key, value in document.items() if key not in ("spec", "dropped", "frontend")}
    return rest | {"options": options, "environment": kept("environment", variable_concerns_hardware)}


def _stand_in(document: dict[str, Any]) -> str:
    if not (like := document.get("like")):
        return "A stand-in tokenizer" if "tokenizer" in document.get("guessed", {}) else ""
    template = document.get("chat_template", "")
    own = f", with {template_origin(template)}" if is_published(template) else ", with the recipe's template"
    return f"Stand-in: {like}{own if template else ''}"
