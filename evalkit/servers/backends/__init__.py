"""One module or package for each way of making tokens. Each defines a `BACKEND`."""

from collections.abc import Mapping
from typing import Any

from evalkit.core import Axes, Cell, InputError, Row, discovered
from evalkit.servers.backends.protocol import Backend

BACKENDS: dict[str, Backend] = {each.name: each for each in discovered(__name__, Backend)}
DEFAULT_BACKEND = BACKENDS[Cell.model_fields["backend"].default]


def backend_of(axes: Axes) -> Backend:
    return BACKENDS[axes.backend]


def backend_for(settings: Mapping[str, Any]) -> Backend:
    """The one that the settings name, or else the one whose own axis they set."""
    if name := settings.get("backend"):
        if not isinstance(name, str) or name not in BACKENDS:
            raise InputError(f"backend: expected one of {', '.join(BACKENDS)}, not {name!r}")
        return BACKENDS[name]
    owners = (each for each in reversed(BACKENDS.values()) if each.own_axes and settings.get(each.own_axes[0]))
    return next(owners, DEFAULT_BACKEND)


def evidence_of(row: Row) -> str:
    """What a trial's backend can show, in a sentence."""
    backend = backend_of(row)
    return (DEFAULT_BACKEND if row.scripted and not backend.follows_scripts else backend).evidence
