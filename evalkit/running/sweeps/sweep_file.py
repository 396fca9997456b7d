"""The sweep format: axes to multiply, rules that remove and add cells, and settings for every trial."""

import typing
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, create_model, model_validator

from evalkit.core import AXES, Axes, Document, RunSettings
from evalkit.servers.backends import BACKENDS

T = TypeVar("T")
# A sweep's key for each axis of a cell, and the singular forms that it takes too.
KEY_OF_AXIS = {name: axis.plural or name for name, axis in AXES.items()}
PLURALS = {name: axis.plural for name, axis in AXES.items() if axis.plural} | {"patch": "patches", "case": "cases"}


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


Values = Annotated[list[T], BeforeValidator(_listed), AfterValidator(_not_empty)]
PatchSet = Annotated[list[str], BeforeValidator(lambda entry: [] if entry in (None, "none") else _listed(entry))]


def _cell_axes() -> type[Document]:
    """A key for each axis of a cell, which takes one value or a list of them."""
    kinds: dict[str, Any] = typing.get_type_hints(Axes, include_extras=True) | {"backend": Literal[tuple(BACKENDS)]}
    keys: dict[str, Any] = {KEY_OF_AXIS[name]: (Values[kinds[name]] | None, None) for name in AXES}  # type: ignore[valid-type]
    return create_model("CellAxes", __base__=Document, **keys)


if TYPE_CHECKING:
    _CellAxes = Document
else:
    _CellAxes = _cell_axes()


class GridAxes(_CellAxes):
    """The axes of a grid, or the values that a rule names. One value needs no list around it."""

    cases: Values[Any] | None = None
    builds: Values[Annotated[str, BeforeValidator(_as_typed)]] | None = None
    patches: Annotated[list[PatchSet], BeforeValidator(lambda sets: _listed(sets) or [[]])] | None = None
    """Each entry is one set of toggles."""
    spec: Annotated[list[Speculation], BeforeValidator(_speculations), AfterValidator(_not_empty)] | None = None
    prompt_tokens: Values[Annotated[int, Field(ge=0, le=4_000_000)]] | None = None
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
        """By the names that a cell has for them."""
        keys = KEY_OF_AXIS | {"cases": "cases", "prompt_tokens": "prompt_tokens"}
        return {name: values for name, key in keys.items() if (values := getattr(self, key)) is not None}


class SweepFile(GridAxes, RunSettings):
    title: str = ""
    notes: str = ""
    exclude: Annotated[list[GridAxes], BeforeValidator(_listed)] = []
    """Each removes the points of the grid that have one of its values on every axis that it names."""
    include: Annotated[list[GridAxes], BeforeValidator(_listed)] = []
    """Each is a further grid: this one, with the axes that it names replaced."""
    limit: int | None = Field(default=None, ge=1)
    """Cases to take from each suite."""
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
