"""Finds errors, and the cause of a failure, in a server's log."""

import itertools
import re
from pathlib import Path
from typing import NamedTuple

from evalkit.core import EvalkitError, LackingError

# vLLM starts each line with the process (0.17 adds its parent too), and its logger adds the level, time and place.
_SEE_LOG = " (log: "
_PREFIX = re.compile(r"\x1b\[[0-9;]*m|^(\S*\(\w+ pid=\d+\)\S* )*([A-Z]+ [\d-]+ [\d:]+ \[[^\]]+\] ?)?", re.MULTILINE)
# A message may go on in indented lines, and pydantic puts each field's name on a line before those.
_TRACEBACK = re.compile(
    r"^Traceback \(most recent call last\):\n(?:[ \t].*\n|\n)+.*(?:(?:\n[\w.]+)?\n  .*)*", re.MULTILINE
)
_EXCEPTION = re.compile(r"[\w.<>]+(?::|$)")
_USAGE_ERROR = re.compile(r"^(?:vllm|\S+\.py)(?: serve)?: error: .*", re.MULTILINE)
_RUST_ERROR = re.compile(
    r"(?:process failed with error|error: invalid JSON arguments): (.*)(?:\s+Caused by[^\n]*:((?:\n[ \t]+.*)+))?"
)
# What the API server raises after the engine has already logged the true cause.
_AFTERMATH = ("EngineDeadError", "Engine core initialization failed")
_LACKING = re.compile(
    r"unrecognized arguments|invalid choice|invalid tool call parser|parser '[^']+' not found"
    r"|parser `[^`]+` is not registered|unknown renderer|not (?:yet )?(?:implemented|supported) (?:in|by) (?:the )?Rust"
    r"|Unexpected keyword argument|parser could not locate .* tokens? in the tokenizer",
    re.IGNORECASE,
)
_ERROR_LINE = re.compile(r"^(?:\((\w+) pid=\d+\) )*(?:ERROR|CRITICAL) [\d-]+ [\d:]+ \[([^\]]+)\] ?(.*)", re.MULTILINE)
_ENDED_BY_US = re.compile(r"evalkit: the script of request \S*?([0-9a-f]{8})")


class LoggedError(NamedTuple):
    text: str
    place: str  # the file that logged it
    is_engines: bool

    @property
    def summary(self) -> str:
        first = self.text.partition("\n")[0]
        return f"{first} {exception_of(self.text)}" if "Traceback (most" in self.text else first


def logged_errors(log: str, ran_alone: bool) -> list[LoggedError]:
    """Without those that evalkit brought about, when it ended a script that had no way on."""
    if (ended := _ENDED_BY_US.findall(log)) and ran_alone:
        return []
    lines = _ERROR_LINE.findall(re.sub(r"\x1b\[[0-9;]*m|\r", "", log))
    errors = (
        LoggedError("\n".join(line[2] for line in own), place.partition(":")[0], process.startswith("Engine"))
        for (process, place), own in itertools.groupby(lines, lambda line: line[:2])
    )
    return [error for error in errors if not any(request in error.text for request in ended)]


def _tracebacks(log: str) -> list[str]:
    found = _TRACEBACK.findall(_PREFIX.sub("", log.replace("\r\n", "\n")))  # as vLLM's logger ends them
    causes = [each for each in found if not any(word in exception_of(each) for word in _AFTERMATH)]
    # A dying engine logs its traceback, then prints it again, and may be stopped or interrupted halfway through.
    return [each for each in causes if _EXCEPTION.match(exception_of(each))] or causes or found


def exception_of(traceback: str) -> str:
    """The last part of a traceback, on one line: the exception and its message."""
    lines = traceback.strip().splitlines() or [""]
    last_frame = max((i for i, line in enumerate(lines) if line.startswith('  File "')), default=0)
    start = next((i for i in range(last_frame, len(lines)) if lines[i][:1].strip()), last_frame)
    return " ".join(" ".join(lines[start:]).split())


def fatal_traceback(log: str) -> str:
    """The traceback that tells why the server ended, or nothing."""
    found = _tracebacks(log)
    return found[-1] if found else ""


def start_failure(log: str, fallback: str) -> EvalkitError:
    """The error for a start that failed, in vLLM's own words."""
    usage = _USAGE_ERROR.search(log)
    cause = usage.group() if usage else exception_of(fatal_traceback(log)) or fallback
    if in_rust := _RUST_ERROR.search(_PREFIX.sub("", log)):  # Python then only says that its front end has ended
        cause = f"its Rust front end says: {' '.join((in_rust[2] or in_rust[1]).split())}"
    kind = LackingError if _LACKING.search(cause) else EvalkitError
    return kind(f"vLLM did not start: {cause[:600]}")


def with_log(error: EvalkitError, log: Path) -> EvalkitError:
    return type(error)(f"{error}{_SEE_LOG}{log})")


def without_log(message: str) -> str:
    """For a page that is passed on without the log."""
    return message.partition(_SEE_LOG)[0]
