"""vLLM's own recipes: how it recommends that each model be served."""

import functools
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator

from evalkit.core import EvalkitError, InputError, suggestion
from evalkit.core.paths import CATALOG
from evalkit.formats import catalog_files, read_document, read_extending, validated
from evalkit.formats.hardware import Text
from evalkit.models.sources.archives import RECIPES
from evalkit.models.sources.checkpoint import read_checkpoint
from evalkit.models.sources.documents import (
    FRONTEND_VARIABLE,
    HUB_NAME,
    NEED_THE_CHECKPOINTS_TOKENIZER,
    PARSER_OPTIONS,
    document_of,
    take_draft_length,
)
from evalkit.models.sources.serve_line import ServeLine, read_command

PREFIX = "recipe:"
_ALWAYS_ON, _DRAFTS = ("tool_calling", "reasoning"), "spec_decoding"
Words = Annotated[list[Text], BeforeValidator(lambda words: words or [])]
Variables = Annotated[dict[str, Text], BeforeValidator(lambda variables: variables or {})]


# The parts of a recipe's file that hold on any hardware. Its other keys are ignored.
class _Feature(BaseModel):
    args: Words = []
    env: Variables = {}
    modes: dict[str, "_Feature"] = {}
    default_mode: str = ""


class _Variant(BaseModel):
    extra_args: Words = []
    extra_env: Variables = {}
    default_modes: dict[str, str] = {}


class _Model(BaseModel):
    model_id: str
    base_args: Words = []
    base_env: Variables = {}
    default_frontend: str = "python"
    min_vllm_version: Text = ""
    nightly_required: bool = False


class _File(BaseModel):
    model: _Model
    features: dict[str, _Feature] | None = None
    opt_in_features: Words = []
    variants: dict[str, _Variant] = {}


@dataclass(frozen=True)
class Recipe:
    name: str  # ORG/NAME
    root: Path  # of vLLM's source

    @functools.cached_property
    def _file(self) -> _File:
        path = self.root / RECIPES / f"{self.name}.yaml"
        return validated(_File, next(iter(read_document(path, several=True)), None), path)

    @property
    def needs(self) -> str:
        """The oldest vLLM that it is meant for: a release, `nightly`, or nothing."""
        return "nightly" if self._file.model.nightly_required else self._file.model.min_vllm_version

    @property
    def frontend(self) -> str:
        return self._file.model.default_frontend

    @property
    def has_tool_parser(self) -> bool:
        return "tool-call-parser" in self.line().options

    @functools.cached_property
    def draft_tokens(self) -> int:
        """Also where its speculation is off unless asked for."""
        return take_draft_length(self.line(_DRAFTS).options)

    def line(self, *further: str) -> ServeLine:
        """With its default variant, tools, reasoning, the features that are on by default, and `further` ones."""
        file, variant = self._file, self._file.variants.get("default", _Variant())
        words, variables = [*file.model.base_args, *variant.extra_args], file.model.base_env | variant.extra_env
        for name, feature in (file.features or {}).items():
            if name in (*_ALWAYS_ON, *further) or name not in file.opt_in_features:
                chosen = feature.modes.get(variant.default_modes.get(name, feature.default_mode))
                mode = chosen or next(iter(feature.modes.values()), feature)
                words, variables = words + mode.args, variables | mode.env
        variables |= {FRONTEND_VARIABLE: "1"} if self.frontend == "rust" else {}
        return read_command(["vllm", "serve", file.model.model_id, *words], ServeLine(self.root, variables=variables))

    def document(self, like: str | None = None) -> dict[str, Any]:
        """Its profile: with the model's own files where they can be had, and else with a catalog profile's."""
        line = self.line()
        if not like and _has_own_files(line.model):
            document = document_of(line)
            if document["options"].get("tokenizer-mode") not in NEED_THE_CHECKPOINTS_TOKENIZER:
                return document
        if not (borrowed := {"like": like} if like else _family_of(self.name, line.options)):
            raise InputError(
                f"the files of {line.model} cannot be fetched or cannot be served on a CPU, "
                "and the catalog has no profile of its family"
            )
        return borrowed | document_of(line, borrowed["like"])


def recipes_in(root: Path) -> dict[str, Recipe]:
    names = (f"{file.parent.name}/{file.stem}" for file in (root / RECIPES).glob("*/*.yaml"))
    return {name: Recipe(name, root) for name in sorted(filter(HUB_NAME.fullmatch, names), key=str.lower)}


def find_recipe(name: str, root: Path) -> Recipe:
    """Some folders differ from their maker's Hugging Face name in case."""
    known, name = recipes_in(root), name.removeprefix(PREFIX)
    if not (found := next((recipe for own, recipe in known.items() if own.lower() == name.lower()), None)):
        hint = suggestion(name, known) or "; `evalkit list recipes` names them"
        raise InputError(f"vLLM {root.name} has no recipe {name!r}{hint}")
    return found


@functools.cache  # a refusal is not saved, and may take long
def _has_own_files(model: str) -> bool:
    try:
        checkpoint = read_checkpoint(model)
    except EvalkitError:
        return False
    return bool(checkpoint.tokenizer_sha256 or checkpoint.added_tokens)


def _family_of(name: str, options: dict[str, Any]) -> dict[str, Any]:
    """By its name, or else by its parsers."""
    for pattern, family in _families().items():
        if fnmatch(name, pattern):
            return dict(family)
    like = _by_parsers().get(tuple(options.get(option) for option in PARSER_OPTIONS))
    return {"like": like} if like and "tool-call-parser" in options else {}


@functools.cache
def _families() -> dict[str, dict[str, str]]:
    return dict(read_document(CATALOG / "recipe-families.yaml"))


@functools.cache
def _by_parsers() -> dict[tuple[Any, ...], str]:
    """A profile with a published template wins over one that evalkit wrote."""
    files = sorted(catalog_files("models").items(), key=lambda each: each[1].parent.name == "published")
    options = {name: read_extending("models", path, lambda *_: None).get("options", {}) for name, path in files}
    return {tuple(own.get(option) for option in PARSER_OPTIONS): name for name, own in options.items()}
