"""The sweep format: axes to multiply, rules that remove and add cells, and settings for every trial."""

from typing import Annotated, Any, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from evalkit.core.cell import Backend
from evalkit.core.options import Options
from evalkit.formats.documents import Document
from evalkit.running.runner import RunSettings

T = TypeVar("T")
PLURALS = {"build": "builds", "patch": "patches", "model": "models", "backend": "backends", "case": "cases"}


def _listed(value: Any) -> Any:
    return list(value) if isinstance(value, list | tuple) else [value]


def _as_typed(value: Any) -> Any:
    """The build `0.30` is not the number 0.3, and only a file remembers which was typed."""
    if isinstance(value, float) and not hasattr(value, "typed"):
        raise ValueError(f"give the build {value} as text")
    return getattr(value, "typed", value)


def _speculations(entries: Any) -> list[Any]:
    """Each entry as mappings of one method and one draft length."""
    flat: list[Any] = []
    for entry in _listed(entries):
        if entry is None or entry is False or entry == "off":
            entry = 0
        elif entry is True:
            raise ValueError("give a count of draft tokens, not true")
        entry = entry if isinstance(entry, dict) else {"tokens": entry}
        several = isinstance(entry.get("tokens"), list) and entry["tokens"]
        flat += [entry | {"tokens": tokens} for tokens in several] if several else [entry]
    return flat


def _not_empty(values: list[T]) -> list[T]:
    if not values:
        raise ValueError("give at least one value, or leave the key out")
    return values


class Speculation(Document):
    tokens: int = Field(ge=0, le=64)
    method: str | None = None


Axis = Annotated[list[T], BeforeValidator(_listed), AfterValidator(_not_empty)]
PatchSet = Annotated[list[str], BeforeValidator(lambda entry: [] if entry in (None, "none") else _listed(entry))]


class Axes(Document):
    """The axes of a grid, or the values that a rule names. One value needs no list around it."""

    cases: Axis[Any] | None = None
    builds: Axis[Annotated[str, BeforeValidator(_as_typed)]] | None = None
    patches: Annotated[list[PatchSet], BeforeValidator(lambda sets: _listed(sets) or [[]])] | None = None
    """Each entry is one set of toggles."""
    models: Axis[str] | None = None
    """Left out, each case brings its own."""
    backends: Axis[Backend] | None = None
    hardware: Axis[str] | None = None
    url: Axis[str] | None = None
    spec: Annotated[list[Speculation], BeforeValidator(_speculations), AfterValidator(_not_empty)] | None = None
    options: Axis[Options] | None = None
    """Each entry is one set of server options."""
    prompt_tokens: Axis[Annotated[int, Field(ge=0, le=4_000_000)]] | None = None
    """0 leaves a case's prompt as it is."""

    @model_validator(mode="before")
    @classmethod
    def _with_plural_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        for singular, plural in PLURALS.items():
            if singular in given and plural in given:
                raise ValueError(f"give {singular!r} or {plural!r}, not both")
        return {PLURALS.get(key, key): value for key, value in given.items() if value is not None}

    def given(self) -> dict[str, list[Any]]:
        return {name: values for name in Axes.model_fields if (values := getattr(self, name)) is not None}


class SweepFile(Axes, RunSettings):
    title: str = ""
    notes: str = ""
    exclude: Annotated[list[Axes], BeforeValidator(_listed)] = []
    """Each removes the points of the grid that have one of its values on every axis that it names."""
    include: Annotated[list[Axes], BeforeValidator(_listed)] = []
    """Each is a further grid: this one, with the axes that it names replaced."""
    limit: int | None = Field(default=None, ge=1)
    """Cases to take from each suite."""
    served_model: str | None = None
    cell_timeout: float | None = Field(default=None, gt=0)
    """Seconds for one cell, from the start of its kernel."""
    notebook: str | None = None
    """The path of a notebook to execute in place of `cell.ipynb`."""
    parameters: dict[str, Any] = {}
    """Further parameters for that notebook."""

    @model_validator(mode="after")
    def _has_no_empty_rule(self) -> Self:
        for index, rule in enumerate(self.exclude):
            if not rule.given():
                raise ValueError(f"exclude[{index}]: name at least one axis")
        return self

    @property
    def run_settings(self) -> RunSettings:
        return RunSettings(**{name: getattr(self, name) for name in RunSettings.model_fields})
