"""A cell: everything that decides which server a case meets."""

import re
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from evalkit.builds.resolve import resolve_build
from evalkit.core.options import Options
from evalkit.formats.documents import Document, portable_name, validated
from evalkit.formats.hardware import load_hardware
from evalkit.formats.patches import Patch, load_patch, portable_patch
from evalkit.models.profile import ModelProfile, load_model
from evalkit.paths import digest
from evalkit.redaction import holds_credentials, redacted_json

Backend = Literal["scripted", "cpu", "native", "url"]


def short_name(name: str) -> str:
    """A catalog name may hold dots, so only a path loses its suffix."""
    return Path(name).stem if "/" in name else name


class Cell(Document):
    model: str
    build: str = ""
    patches: tuple[str, ...] = ()
    backend: Backend = "scripted"
    spec: int = Field(default=0, ge=0, le=64)
    """Draft tokens; 0 turns speculation off."""
    spec_method: str | None = None
    hardware: str | None = None
    url: str | None = None
    served_model: str | None = None
    options: Options = {}

    @model_validator(mode="after")
    def _suits_its_backend(self) -> Self:
        if self.backend == "url":
            if not re.match(r"https?://[^/\s]", self.url or ""):
                raise ValueError("the url backend needs an address, such as --url http://127.0.0.1:8000")
            if holds_credentials(self.url or ""):
                raise ValueError("url: leave credentials out of the address; set EVALKIT_API_KEY instead")
            if self.patches:
                raise ValueError("patches cannot be applied to a server that someone else runs")
        elif self.url:
            raise ValueError(f"an address goes with the url backend, not with {self.backend}")
        elif not self.build and not self.hardware:
            raise ValueError("a build is needed, such as --build 0.32.0 or --build latest")
        if self.hardware and self.backend != "native":
            raise ValueError(f"a hardware profile goes with the native backend, not with {self.backend}")
        methods = {"scripted": ("scripted",), "cpu": ("ngram", "draft_model")}.get(self.backend)
        if self.spec_method and methods and self.spec_method not in methods:
            raise ValueError(f"spec_method: the {self.backend} backend drafts with {' or '.join(methods)}")
        return self

    @property
    def profile(self) -> ModelProfile:
        return load_model(self.model)

    @property
    def loaded_patches(self) -> list[Patch]:
        return [load_patch(name) for name in self.patches]

    @property
    def label(self) -> str:
        words = [self.build or self.url or "", *(f"+{short_name(name)}" for name in self.patches)]
        words += [short_name(self.model), self.backend, short_name(self.hardware or "")]
        words += [f"spec {self.spec}" if self.spec else "", self.spec_method or ""]
        words += [redacted_json(self.options) if self.options else ""]
        return " ".join(filter(None, words))

    @property
    def key(self) -> str:
        """The name of the cell's folder among the results."""
        build = self.build if re.fullmatch(r"[\w.]+", self.build) else self.backend
        words = [build, *(short_name(name) for name in self.patches), short_name(self.model)]
        readable = re.sub(r"[^A-Za-z0-9_.-]+", "-", "_".join(words))[:100]
        return f"{readable}_{digest(self.model_dump(exclude_defaults=True))[:8]}"


def make_cell(beside: Path | None = None, source: object = "settings", **settings: Any) -> Cell:
    """A cell whose every name has been checked, and means the same from any folder."""
    settings = {key: value for key, value in settings.items() if value is not None}
    settings.setdefault(
        "backend", "url" if settings.get("url") else "native" if settings.get("hardware") else "scripted"
    )
    cell = validated(Cell, settings, source)
    named = cell.model_copy(
        update={
            "model": portable_name("models", "model", cell.model, beside),
            "patches": tuple(dict.fromkeys(portable_patch(p, beside) for p in cell.patches)),
            "hardware": cell.hardware and portable_name("hardware", "hardware profile", cell.hardware, beside),
            "spec_method": cell.spec_method if cell.spec else None,
        }
    )
    _ = named.profile, named.loaded_patches, load_hardware(named.hardware)
    if cell.backend == "url" or not cell.build:  # there a build is only a label
        return named
    return named.model_copy(update={"build": resolve_build(cell.build, beside)})
