"""Model profiles: a family's tokenizer, template and parsers, and how it spells a turn."""

import contextlib
import functools
import json
import re
from pathlib import Path
from typing import Annotated, Any, Literal

from jinja2 import StrictUndefined, Template, TemplateError
from jinja2.sandbox import SandboxedEnvironment
from pydantic import Field, field_validator

from evalkit.core import ID_PATTERN, Document, EvalkitError, InputError, Options, UnsupportedError, merge_options
from evalkit.core.cell import Frontend
from evalkit.formats import Turn, locate, read_extending, read_text, validated
from evalkit.models.sources.checkpoint import Checkpoint, read_checkpoint
from evalkit.models.sources.documents import RENDERED_BY_VLLM
from evalkit.models.sources.naming import portable_model, source_document
from evalkit.models.templates.deriving import Deriver
from evalkit.models.templates.guessing import guess_keys
from evalkit.models.templates.markup import reasoning_blocks
from evalkit.models.templates.prompt import DEFAULT_CALL_ID, Prompt
from evalkit.models.templates.published import is_published, template_file
from evalkit.models.templates.sandbox import Render, jinja_renderer
from evalkit.protocol.endpoints import as_mapping

Marker = Annotated[str, Field(min_length=1)]


class StandIn(Document):
    """A tokenizer that evalkit makes when the profile names no real one."""

    vocabulary: Literal["small", "harmony", "tekken-v11", "tekken-v13", "tekken-v15"] = "small"
    special_tokens: list[Marker] = []
    """Tokens that decoding drops."""
    added_tokens: list[Marker] = []
    """Markers that are one token each, and that decoding keeps."""
    stop_tokens: list[Marker] = Field(min_length=1)
    """The first is the end of sequence."""
    chat_template: str | None = None
    """The path of a Jinja file."""
    settings: dict[str, Any] = {}
    """Further keys of `tokenizer_config.json`, such as `bos_token`."""


class ModelProfile(Document):
    id: str = Field(pattern=ID_PATTERN)
    family: str
    title: str = ""
    extends: str | None = None
    """A profile whose keys this one takes, unless it sets them."""
    like: str | None = None
    """A profile whose tokenizer, template and spelling stand in for this model's. Its flags are not taken."""
    build: str | None = None
    """The vLLM that the deployment runs, which an audit starts from."""
    frontend: Frontend = "python"
    """The API server, unless --frontend says otherwise."""
    options: Options = {}
    environment: dict[str, str] = {}
    """Variables that the server is started with."""
    spec: int = Field(default=0, ge=0, le=64)
    """Draft tokens, unless --spec says otherwise."""
    detect_parsers: bool = False
    """Tries the build's parsers on the model's own turns, unless an option names one."""
    weights: str | None = None
    """A Hugging Face name or a folder, for the cpu and native backends."""
    draft_weights: str | None = None
    """A smaller model with the same tokenizer, to draft with on the cpu backend."""
    tokenizer: str | None = None
    """The real tokenizer: a Hugging Face name or a folder."""
    revision: str | None = None
    """The tokenizer's branch, tag or commit on Hugging Face."""
    chat_template: str | None = None
    """A Jinja file to use in place of the tokenizer's own: a path, or a published one such as `trl:qwen3.jinja`."""
    stand_in: StandIn | None = None
    model_type: str = "llama"
    """vLLM picks some serving paths by this."""
    markers: list[Marker] = []
    """Text that must never reach content, or a call's name or arguments."""
    reasoning_end: str | None = None
    call_start: str | None = None
    call_end: str | None = None
    spelling: str | None = None
    """A Jinja template that writes `reasoning`, `content` and `calls`. Left out, the chat template tells."""
    call_id: str = DEFAULT_CALL_ID
    """A call's id, for a chat template that writes it. It may hold `{name}` and `{index}`."""
    stop_token: Marker | None = None
    """The token that ends a turn, where the real tokenizer's files do not list it."""
    guessed: dict[str, str] = {}
    """What evalkit guessed when it made this profile, and from what."""
    dropped: list[str] = []
    """The flags and variables of a serve line that this profile leaves out."""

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
            settings = {} if thinking else {"enable_thinking": False}
            spelled = self.deriver().spell(turn, Prompt(settings=self.template_settings | settings))
            return spelled.tight(turn) if constrained else spelled.text
        try:
            return _template(self.spelling).render(turn.model_dump(), thinking=thinking, constrained=constrained)
        except TemplateError as error:
            raise InputError(f"model {self.id}: spelling: {error}") from None

    @property
    def template_name(self) -> str | None:
        """The chat template that replaces the tokenizer's own on the scripted backend, if any."""
        return self.chat_template or (self.stand_in.chat_template if self.stand_in and not self.tokenizer else None)

    @property
    def template_settings(self) -> dict[str, Any]:
        return as_mapping(self.options.get("default-chat-template-kwargs"))

    @property
    def is_rendered_by_vllm(self) -> bool:
        return self.options.get("tokenizer-mode") in RENDERED_BY_VLLM

    @property
    def context(self) -> int | None:
        """The `--max-model-len` of its line. vLLM reads 32k as 32,000, and 32K as 32,768."""
        found = re.fullmatch(r"(\d+(?:\.\d+)?)([kKmM]?)", str(self.options.get("max-model-len")))
        return found and int(float(found[1]) * {"": 1, "k": 10**3, "K": 2**10, "m": 10**6, "M": 2**20}[found[2]])

    def template_text(self) -> str | None:
        return read_text(template_file(self.template_name)) if self.template_name else None

    def template_option(self) -> str | None:
        """The value of `--chat-template`, for a server that loads the real tokenizer."""
        return self.chat_template and str(template_file(self.chat_template))

    def checkpoint(self) -> Checkpoint | None:
        return read_checkpoint(self.tokenizer, self.revision) if self.tokenizer else None

    def jinja(self) -> str | None:
        """The chat template in use: the profile's, or else the tokenizer's own."""
        if self.template_name:
            return self.template_text()
        return checkpoint.chat_template if (checkpoint := self.checkpoint()) else None

    def stop_tokens(self) -> list[str]:
        source = self.checkpoint() or self.stand_in
        return list(dict.fromkeys(filter(None, [*(source.stop_tokens if source else []), self.stop_token])))

    def named_tokens(self) -> dict[str, str]:
        if checkpoint := self.checkpoint():
            return checkpoint.named_tokens
        settings = {"eos_token": self.stand_in.stop_tokens[0]} | self.stand_in.settings if self.stand_in else {}
        return {key: value for key, value in settings.items() if key.endswith("_token")}

    def deriver(self, render: Render | None = None) -> Deriver:
        """Spells turns from the chat template, or from what `render` makes of them."""
        jinja = None if render else self.jinja()
        if not (render := jinja_renderer(jinja, self.named_tokens()) if jinja else render):
            raise UnsupportedError(f"the model profile {self.id} has no `spelling`, and no chat template to tell it")
        blocks = reasoning_blocks(self.reasoning_end or "") if self.options.get("reasoning-parser") else []
        return Deriver(render, tuple(self.stop_tokens()), self.call_id, blocks[0] if blocks else None, bool(jinja))


@functools.cache
def _template(source: str) -> Template:
    environment = SandboxedEnvironment(undefined=StrictUndefined)
    environment.filters["json"] = functools.partial(json.dumps, ensure_ascii=False)
    environment.filters["python"] = repr
    return environment.from_string(source)


def load_model(name: str | Path) -> ModelProfile:
    """A profile by its catalog name or path, or the one for a Hugging Face name, a model's folder or a serve line."""
    portable = portable_model(name)
    if document := source_document(portable):
        profile = validated(ModelProfile, {"family": document["id"]} | document, portable)
        return _with_borrowed_files(profile, Path(portable)) if profile.like else _with_guesses(profile)
    path = locate("models", portable)
    profile = validated(ModelProfile, read_extending("models", path, _complete), path)
    if profile.like:
        return _with_borrowed_files(profile, path)
    with contextlib.suppress(EvalkitError):  # the url backend needs no tokenizer, and the others will say what is wrong
        return _with_guesses(profile)
    return profile


def _with_borrowed_files(own: ModelProfile, path: Path) -> ModelProfile:
    source = locate("models", str(own.like), path.parent)
    if read_extending("models", source, _complete).get("like"):
        raise InputError(f"{path}: like: {own.like} borrows its template too")
    lender = load_model(source)
    # The borrowed spelling holds only under the lender's renderer, and its switch for thinking.
    needed = {k: v for k, v in lender.options.items() if k in ("tokenizer-mode", "default-chat-template-kwargs")}
    options = merge_options(needed, {name: value for name, value in own.options.items() if name != "tokenizer"})
    kept = own.model_dump(exclude_defaults=True, exclude={"family", "options"}) | {"options": options}
    lent = lender.model_dump(
        exclude={"title", "extends", "weights", "draft_weights", "environment", "spec", "frontend"}
    )
    return ModelProfile.model_validate(lent | ({"spelling": None} if own.chat_template else {}) | kept)


def _with_guesses(profile: ModelProfile) -> ModelProfile:
    if profile.spelling is not None or profile.markers or not (profile.tokenizer or profile.template_name):
        return profile
    stand_in = profile.stand_in.model_dump() if profile.stand_in else None
    keys, reasons = guess_keys(profile.jinja(), profile.checkpoint(), stand_in, profile.template_settings)
    given = profile.model_dump(exclude_defaults=True)
    reasons = {key: reason for key, reason in reasons.items() if key not in given}
    return ModelProfile.model_validate(keys | given | {"guessed": profile.guessed | reasons})


def _complete(document: dict[str, Any], path: Path) -> None:
    """Makes paths absolute, from the profile's folder. Other values are Hugging Face names."""
    if not document.get("extends"):
        document.setdefault("family", document.get("id"))
    stand_in = document.get("stand_in")
    for holder in [document, *([stand_in] if isinstance(stand_in, dict) else [])]:
        for key in ("weights", "draft_weights", "tokenizer", "chat_template"):
            if isinstance(value := holder.get(key), str) and not is_published(value):
                target = path.parent / Path(value).expanduser()
                if target.exists():
                    holder[key] = str(target.resolve())
                elif key == "chat_template" or value.startswith((".", "/", "~")):
                    raise InputError(f"{path}: {key}: {value} does not exist")
