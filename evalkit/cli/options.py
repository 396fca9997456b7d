"""Options that several commands share."""

import json
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from evalkit.core.errors import InputError

Build = Annotated[
    str | None,
    Option(help="A release, `latest`, a wheel's path or URL, commit:SHA, a checkout's path, or python:PATH."),
]
Patches = Annotated[list[str] | None, Option("--patch", help="A catalog patch, a file, or pr:NUMBER. May be repeated.")]
Model = Annotated[str | None, Option(help="A model profile, by name or path.")]
Backend = Annotated[str | None, Option(help="scripted (the default), cpu, native or url.")]
Url = Annotated[str | None, Option(help="The address for the url backend. The key is read from EVALKIT_API_KEY.")]
ServedModel = Annotated[str | None, Option(help="The model to ask for at --url, if it serves several.")]
Spec = Annotated[int, Option(help="Draft tokens for speculation; 0 is off.")]
SpecMethod = Annotated[str | None, Option(help="How to draft: ngram or draft_model on cpu; any of vLLM's on native.")]
Hardware = Annotated[str | None, Option(help="A hardware profile for the native backend, by name or path.")]
ServerOptions = Annotated[
    list[str] | None, Option("--option", metavar="NAME[=VALUE]", help="A further `vllm serve` option. May be repeated.")
]
Repeat = Annotated[int, Option(help="How many times to send each case.")]
Seed = Annotated[int, Option(help="Seeds sampling from suites and from real weights.")]
Limit = Annotated[int | None, Option(min=1, help="Takes this many cases from each suite, at random.")]
Concurrency = Annotated[int, Option(help="Requests in flight at once.")]
Timeout = Annotated[float, Option(help="Seconds that one request may take.")]
Out = Annotated[Path | None, Option(help="The results folder. By default, a new one under results/.")]
AllowCrashes = Annotated[bool, Option("--allow-crashes", help="Sends cases that can kill an engine to --url too.")]
DryRun = Annotated[bool, Option("--dry-run", help="Prints the serve commands, and starts nothing.")]


def parse_server_options(given: list[str] | None) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for item in given or []:
        name, has_value, text = item.partition("=")
        try:
            options[name] = json.loads(text) if has_value else True
        except ValueError as error:
            if text.startswith(("{", "[")):
                raise InputError(f"--option {name}: the value is not valid JSON: {error}") from None
            options[name] = text
    return options


def new_results_path(name: str) -> Path:
    return Path("results") / f"{name}-{datetime.now():%Y%m%d-%H%M%S}"
