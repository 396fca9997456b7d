"""Gives the user's whole serve line to the build's own parser, with the flags that a CPU cannot follow."""

import contextlib
import dataclasses
import functools
import io
import re
import sys
from collections.abc import Iterator
from typing import Any

from .settings import LINE_FILE, LINE_KEY, append_record, settings, state_file

_BEARS_ON_REPLIES = re.compile(
    r"tool|reason|template|structured|grammar|harmony|gpt_oss|generation_config|logprobs|response|stream_i|stop_", re.I
)
_STOPS_ANY_MACHINE = re.compile(r"unrecognized arguments|invalid choice|ambiguous option|Unexpected keyword")


@functools.cache
def watch_arguments() -> None:
    from vllm.utils.argparse_utils import FlexibleArgumentParser

    parse_args, asked = FlexibleArgumentParser.parse_args, list[object]()

    def parse_both(self: Any, *arguments: Any, **keywords: Any) -> Any:
        if not asked and sys.argv[1:2] == ["serve"] and (line := settings().get(LINE_KEY)):
            asked.append(line)
            _inspect(self, line)
        return parse_args(self, *arguments, **keywords)

    FlexibleArgumentParser.parse_args = parse_both


def _inspect(parser: Any, line: dict[str, Any]) -> None:
    """`line` has the `arguments`, the `flags` whose values are private or not set, and the names of its `variables`."""
    from vllm import envs

    serve = next(each for each in parser._actions if each.dest == "subparser").choices["serve"]
    actions = serve._option_string_actions
    if gone := [flag for flag in line["flags"] if not any(name.startswith(flag) for name in actions)]:
        parser.error(f"unrecognized arguments: {' '.join(gone)}")
    with contextlib.redirect_stderr(said := io.StringIO()), contextlib.suppress(SystemExit, Exception):
        parser.parse_args(["serve", "model", *line["arguments"]])  # any other complaint may be about this machine
    if _STOPS_ANY_MACHINE.search(complaint := said.getvalue().rpartition(": error: ")[2]):
        parser.error(" ".join(complaint.split()))
    given = {flag: actions[flag] for flag in [*line["arguments"], *line["flags"]] if flag in actions}
    marked = {*getattr(serve, "_deprecated", ()), *getattr(parser, "_deprecated", ())}
    deprecated = [
        flag
        for flag, action in given.items()
        if action in marked
        or getattr(action, "deprecated", False)
        or re.match(r"\W*deprecated", action.help or "", re.I)
    ]
    defaults = {
        name: value
        for action in serve._actions
        if _BEARS_ON_REPLIES.search(action.dest) and action.option_strings and action not in given.values()
        for name, value in _flattened(action.option_strings[0], action.default)
    }
    for name in filter(_BEARS_ON_REPLIES.search, envs.environment_variables.keys() - line["variables"]):
        defaults |= _flattened(name, getattr(envs, name))
    unknown = [name for name in line["variables"] if name not in envs.environment_variables]
    append_record(state_file(LINE_FILE), {"deprecated": deprecated, "unknown": unknown, "defaults": defaults})


def _flattened(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if dataclasses.is_dataclass(value):
        for key, inner in vars(value).items():
            yield from _flattened(f"{name}.{key}", inner) if key[0] != "_" else ()
    elif isinstance(value, str | int | float | None):
        yield name, value
