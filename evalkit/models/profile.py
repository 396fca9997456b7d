"""Model profiles: a family's tokenizer, template and parsers, and how it spells a turn."""

import functools
import json
from pathlib import Path
from typing import Annotated, Any, Literal

from jinja2 import StrictUndefined, Template, TemplateError
from jinja2.sandbox import SandboxedEnvironment
from pydantic import Field, field_validator

from evalkit.core import ID_PATTERN, Document, InputError, Options, UnsupportedError
from evalkit.formats import Turn, locate, read_extending, read_text, validated

Marker = Annotated[str, Field(min_length=1)]


class StandIn(Document):
    """A tokenizer that evalkit makes when the profile names no real one."""

    vocabulary: Literal["small", "harmony"] = "small"
    special_tokens: list[Marker] = []
    """Tokens that decoding drops."""
    added_tokens: list[Marker] = []
    """Markers that are one token each, and that decoding keeps."""
    stop_tokens: list[Marker] = Field(min_length=1)
    """The first is the end of sequence."""
    chat_template: str
    """The path of a Jinja file."""


class ModelProfile(Document):
    id: str = Field(pattern=ID_PATTERN)
    family: str
    title: str = ""
    extends: str | None = None
    """A profile whose keys this one takes, unless it sets them."""
    options: Options = {}
    weights: str | None = None
    """A Hugging Face name or a folder, for the cpu and native backends."""
    draft_weights: str | None = None
    """A smaller model with the same tokenizer, to draft with on the cpu backend."""
    tokenizer: str | None = None
    """The real tokenizer: a Hugging Face name or a folder."""
    chat_template: str | None = None
    """The path of a Jinja file to use in place of the tokenizer's own."""
    stand_in: StandIn | None = None
    model_type: str = "llama"
    """vLLM picks some serving paths by this."""
    markers: list[Marker] = []
    """Text that must never reach content, or a call's name or arguments."""
    reasoning_end: str | None = None
    call_start: str | None = None
    call_end: str | None = None
    spelling: str | None = None
    """A Jinja template that writes `reasoning`, `content` and `calls` as the model would."""

    @field_validator("spelling")
    @classmethod
    def _compiles(cls, spelling: str | None) -> str | None:
        try:
            _template(spelling or "")
        except TemplateError as error:
            raise ValueError(f"not a Jinja template: {error}") from None
        return spelling

    def spell(self, turn: Turn, *, thinking: bool = True, constrained: bool = False) -> str:
        """The text that this family's model writes for `turn`, from the end of the prompt on.

        `constrained` asks for its second choice, for when a response format forbids the usual layout.
        """
        if self.spelling is None:
            raise UnsupportedError(f"the model profile {self.id} does not say how to spell a turn")
        try:
            return _template(self.spelling).render(turn.model_dump(), thinking=thinking, constrained=constrained)
        except TemplateError as error:
            raise InputError(f"model {self.id}: spelling: {error}") from None

    def template_text(self) -> str | None:
        """The chat template that replaces the tokenizer's own on the scripted backend, if any."""
        stand_in = self.stand_in.chat_template if self.stand_in and not self.tokenizer else None
        path = self.chat_template or stand_in
        return read_text(Path(path)) if path else None


@functools.cache
def _template(source: str) -> Template:
    environment = SandboxedEnvironment(undefined=StrictUndefined)
    environment.filters["json"] = functools.partial(json.dumps, ensure_ascii=False)
    return environment.from_string(source)


def load_model(name: str | Path) -> ModelProfile:
    """A profile by its catalog name or path."""
    path = locate("models", name)
    return validated(ModelProfile, read_extending("models", path, _complete), path)


def _complete(document: dict[str, Any], path: Path) -> None:
    """Makes paths absolute, from the profile's folder. Other values are Hugging Face names."""
    if not document.get("extends"):
        document.setdefault("family", document.get("id"))
    stand_in = document.get("stand_in")
    for holder in [document, *([stand_in] if isinstance(stand_in, dict) else [])]:
        for key in ("weights", "draft_weights", "tokenizer", "chat_template"):
            if isinstance(value := holder.get(key), str):
                target = path.parent / Path(value).expanduser()
                if target.exists():
                    holder[key] = str(target.resolve())
                elif key == "chat_template" or value.startswith((".", "/", "~")):
                    raise InputError(f"{path}: {key}: {value} does not exist")
