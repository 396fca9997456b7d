"""Options that several commands share."""

import functools
import inspect
import json
from collections.abc import Callable, Container
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from evalkit.core import Axes, InputError, RunSettings, flag_of

Limit = Annotated[int | None, Option(min=1, help="Takes this many cases from each suite, at random.")]
Out = Annotated[Path | None, Option(help="The results folder. By default, a new one under results/.")]
Model = Annotated[str, Option(help=Axes.model_fields["model"].description)]
Jobs = Annotated[
    int | None, Option(min=1, help="The most servers at once. By default, as many as there are cores for.")
]
Executor = Annotated[str, Option(help="local, or ray for the cluster at RAY_ADDRESS.")]
DryRun = Annotated[bool, Option("--dry-run", help="Prints the serve commands, and starts nothing.")]
Fields = Annotated[
    list[str] | None,
    Option(metavar="NAME=KEY", help="Where a JSON log keeps a field, as in request=in.body. May be repeated."),
]
ShowText = Annotated[bool, Option("--show-text", help="Quotes a log's own text, in place of made-up words.")]
TRIAL_SETTINGS = tuple(RunSettings.model_fields)
_Command = Callable[..., None]


def with_settings(*names: str, without: Container[str] = ()) -> Callable[[_Command], _Command]:
    """Gives a command an option for each named axis or trial setting. Those given reach it as `**settings`."""

    def decorate(command: _Command) -> _Command:
        @functools.wraps(command)
        def with_given(**given: Any) -> None:
            if "options" in given:
                given["options"] = _parse_server_options(given["options"])
            command(**{name: value for name, value in given.items() if value is not None or name in own})

        own = {n: p for n, p in inspect.signature(command).parameters.items() if p.kind != p.VAR_KEYWORD}
        added = [_option_for(name) for name in names if name not in without and name not in own]
        with_given.__signature__ = inspect.Signature([*own.values(), *added])  # type: ignore[attr-defined]
        return with_given

    return decorate


def _option_for(name: str) -> inspect.Parameter:
    field = (Axes.model_fields | RunSettings.model_fields)[name]
    kind: Any = field.annotation
    text = field.description
    if isinstance(field.default, tuple | dict):
        kind, text = list[str], f"{text} May be repeated."
    default = f"  [default: {field.default}]" if field.default and not field.is_required() else ""
    annotation = Annotated[kind | None, Option(flag_of(name), help=f"{text}{default}")]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def _parse_server_options(given: list[str] | None) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for item in given or []:
        name, has_value, text = item.partition("=")
        if (name := name.lstrip("-").replace("_", "-")) in options:
            raise InputError(f"--option {name} takes one value, and is given twice")
        try:
            options[name] = json.loads(text) if has_value else True
        except ValueError as error:
            if text.startswith(("{", "[")):
                raise InputError(f"--option {name}: the value is not valid JSON: {error}") from None
            options[name] = text
    return options


def parse_fields(given: list[str] | None) -> dict[str, str]:
    fields: dict[str, str] = {}
    for item in given or []:
        name, _, key = item.partition("=")
        if not key or name in fields:
            raise InputError(f"--field {name} takes one key, as in --field request=in.body")
        fields[name] = key
    return fields


def new_results_path(name: str) -> Path:
    return Path("results") / f"{name}-{datetime.now():%Y%m%d-%H%M%S}"
