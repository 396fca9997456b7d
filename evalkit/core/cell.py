"""A cell: everything that decides which server a case meets.

Each field of `Axes` is an axis. Rows, labels, grouping, sweep keys and command-line flags all come from there.
"""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from evalkit.core.options import Options
from evalkit.core.paths import digest
from evalkit.core.records import Document
from evalkit.core.redaction import redact_value

NO_PATCH, PYTHON = "none", "python"
Frontend = Literal["python", "rust", "auto"]
_FIRST_IN_A_LABEL = ("build", "url", "patches", "model", "backend", "frontend", "hardware")
Flat = str | int | None  # an axis's value as one cell of a table


@dataclass(frozen=True)
class Axis:
    plural: str = ""  # its key in a sweep file, if that is not its name
    flag: str = ""  # its option on the command line, if that is not its name
    prefix: str = ""  # goes before its value in a label
    unset: str = ""  # what a table says where it has no value


class Axes(Document):
    build: Annotated[str, Axis("builds")] = ""
    """A release, `latest`, a wheel's path or URL, commit:SHA, a checkout's path, or python:PATH."""
    patches: Annotated[tuple[str, ...], Axis(flag="patch", prefix="+", unset="no patch")] = ()
    """A catalog patch, a file, or pr:NUMBER."""
    model: Annotated[str, Axis("models")]
    """A profile, a Hugging Face name, a model's folder, a `vllm serve` line or its file, or recipe:ORG/NAME."""
    backend: Annotated[str, Axis("backends")] = "scripted"
    """What makes the tokens; `evalkit list backends` names the choices."""
    frontend: Annotated[Frontend, Axis("frontends", unset=PYTHON)] = "python"
    """vLLM's API server: python, rust, or auto for vLLM's own choice. By default, the model's source decides."""
    spec: Annotated[int, Axis(prefix="spec ", unset="spec off")] = Field(default=0, ge=0, le=64)
    """Draft tokens for speculation; 0 turns it off."""
    spec_method: str | None = None
    """How to draft: ngram or draft_model on the cpu backend, any of vLLM's methods on native."""
    hardware: str | None = None
    """A hardware profile for the native backend, by name or path."""
    url: str | None = None
    """The address of a running server. The key is read from EVALKIT_API_KEY."""
    served_model: str | None = None
    """The model to ask for at that address, if it serves several."""
    options: Annotated[Options, Axis(flag="option", unset="default options")] = {}
    """A further `vllm serve` option, as NAME or NAME=VALUE."""

    def flat(self, axis: str) -> Flat:
        value = getattr(self, axis)
        if isinstance(value, tuple):
            return "+".join(value) or NO_PATCH
        return json.dumps(value) if isinstance(value, dict) else value

    def words(self, axes: Iterable[str]) -> str:
        """The values that are set on these axes."""
        return " ".join(filter(None, (axis_word(axis, self.flat(axis)) for axis in axes)))


AXES: dict[str, Axis] = {
    name: next((each for each in field.metadata if isinstance(each, Axis)), Axis())
    for name, field in Axes.model_fields.items()
}


def axis_word(axis: str, value: Any) -> str:
    """A flat value in words, or nothing if it is not set."""
    is_nan = value != value  # how a data frame holds a missing value
    if is_nan or value in (None, "", 0, "{}") or (axis, value) in (("patches", NO_PATCH), ("frontend", PYTHON)):
        return ""
    return f"{AXES.get(axis, Axis()).prefix}{value}"


def axis_label(axis: str, value: Any) -> str:
    """A flat value in words, for a place that compares it with others."""
    return axis_word(axis, value) or AXES.get(axis, Axis()).unset


def flag_of(name: str) -> str:
    """The command line's option for an axis or a setting."""
    return "--" + (AXES.get(name, Axis()).flag or name).replace("_", "-")


def short_name(name: str) -> str:
    """A catalog name may hold dots, so only a path loses its suffix."""
    return Path(name).stem if "/" in name else name


class Cell(Axes):
    """`make_cell` gives one whose names have been checked."""

    @property
    def label(self) -> str:
        short = {
            "patches": tuple(map(short_name, self.patches)),
            "model": re.sub(r"\.(ya?ml|json|sh|txt)$", "", Path(self.model).name, flags=re.IGNORECASE),
            "hardware": short_name(self.hardware or ""),
            "options": redact_value(self.options),
        }
        return self.model_copy(update=short).words(dict.fromkeys([*_FIRST_IN_A_LABEL, *AXES]))

    @property
    def key(self) -> str:
        """The name of the cell's folder. Stored results are found by it, so it must never change."""
        build = self.build if re.fullmatch(r"[\w.]+", self.build) else self.backend
        words = [build, *map(short_name, self.patches), short_name(self.model)]
        readable = re.sub(r"[^A-Za-z0-9_.-]+", "-", "_".join(words))[:100]
        return f"{readable}_{digest({'model': self.model} | self.model_dump(exclude_defaults=True))[:8]}"


class RunSettings(Document):
    repeat: int = Field(default=1, ge=1, le=100_000)
    """How many times to send each case."""
    seed: int | None = None
    """Seeds real weights, and draws another sample from suites. Without it, no seed is added to a request."""
    concurrency: int = Field(default=1, ge=1, le=1024)
    """Requests in flight at once."""
    timeout: float = Field(default=300, gt=0)
    """Seconds that one request may take."""
    allow_crashes: bool = False
    """Sends cases that can kill an engine to a deployment too."""

    @property
    def sample_seed(self) -> int:
        return self.seed or 0
