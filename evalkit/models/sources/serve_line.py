"""Reads a `vllm serve` command as people paste it."""

import itertools
import json
import re
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from pydantic import TypeAdapter

from evalkit.core import InputError, Options, merge_options
from evalkit.core.redaction import hide_secret
from evalkit.core.redaction.rules import SECRET_KEY
from evalkit.formats import read_document
from evalkit.models.sources.shell import ASSIGNMENT, commands_in, expanded, words_of

_PROGRAM = re.compile(r"\bvllm\s+serve\b|\s-m\s+vllm\.entrypoints\.|\b(?:docker|podman)\s+run\b(?s:.*)vllm")
_ROOT_PROMPT = re.compile(r"\A# (?=vllm serve|docker run|python3? -m)")
_IMAGE = re.compile(r"[\w.:/-]*vllm[\w./-]*(?:[:@]\S+)?")
_FLAG = re.compile(r"--?[A-Za-z].*", re.DOTALL)
_SHORT_FLAGS = {
    "tp": "tensor-parallel-size",
    "pp": "pipeline-parallel-size",
    "dp": "data-parallel-size",
    "dcp": "decode-context-parallel-size",
    "pcp": "prefill-context-parallel-size",
    "ep": "enable-expert-parallel",
    "q": "quantization",
    "cc": "compilation-config",
    "ac": "attention-config",
    "sc": "speculative-config",
    "asc": "api-server-count",
    "O": "optimization-level",
    "n": "nnodes",
    "r": "node-rank",
}
# A word after one of these is the model, and not the flag's value.
_SWITCH = re.compile(r"(?:enable|disable|no)-.*|trust-remote-code|enforce-eager|async-scheduling")
_DOCKER_SWITCH = re.compile(r"-[dit]+|--(?:rm|detach|interactive|tty|privileged|init|read-only)|--?[\w-]+=.*")
_OPTIONS: TypeAdapter[dict[str, Any]] = TypeAdapter(Options)


@dataclass
class ServeLine:
    folder: Path  # where its relative paths start
    model: str = ""
    options: dict[str, Any] = field(default_factory=dict)
    variables: dict[str, str] = field(default_factory=dict)
    mounts: dict[str, str] = field(default_factory=dict)  # a container's folders, to the host's

    def local(self, name: str) -> Path | None:
        """The file or folder on this machine that the command means by `name`, if there is one."""
        inside = PurePosixPath(name)
        mounted = [Path(host) / inside.relative_to(at) for at, host in self.mounts.items() if inside.is_relative_to(at)]
        for path in [*mounted, Path(name)]:
            spelled = re.sub(r"^(?:\$\(pwd\)|\$\{?PWD\}?)", ".", re.sub(r"^\$\{?HOME\}?", "~", str(path)))
            for folder in (self.folder, Path()):
                if len(spelled) < 255 and (found := folder / Path(spelled).expanduser()).exists():
                    return found.resolve()
        return None


def holds_serve_line(text: str) -> bool:
    is_profile = re.search(r"""^[\s{]*["']?(?:id|extends)["']?\s*:""", text, re.MULTILINE)
    return not is_profile and any(map(_PROGRAM.search, _commands(text)))


def _commands(text: str) -> list[str]:
    """A leading `# ` is root's prompt, if the text serves nothing without that line."""
    commands = commands_in(text)
    return commands if any(map(_PROGRAM.search, commands)) else commands_in(_ROOT_PROMPT.sub("", text))


def parse_serve_line(text: str, folder: Path) -> ServeLine:
    line, commands = ServeLine(folder), _commands(text)
    serving = [command for command in commands if _PROGRAM.search(command)]
    if len(serving) != 1:
        raise InputError(f"expected one `vllm serve` command, and found {len(serving)}")
    for command in commands[: commands.index(serving[0])]:
        if ASSIGNMENT.match(command.strip().removeprefix("export ")):
            _note_variables(_words(command), line)
    models, options = _flags(_arguments(_words(serving[0]), line))
    if config := options.pop("config", None):
        options = merge_options(_config(str(config), line), options)
    for name, value in [*options.items(), *line.variables.items()]:
        if SECRET_KEY.fullmatch(name):
            for secret in value if isinstance(value, list) else [value]:
                hide_secret(str(secret))
    named = options.pop("model", None)
    if len(models) > 1:
        raise InputError("several words belong to no flag; check the quotes, and that each line ends with a backslash")
    if not models and not isinstance(named, str):
        raise InputError("the command names no model")
    line.model, line.options = models[0] if models else named, options
    return line


def _words(command: str) -> list[str]:
    try:
        return words_of(command)
    except ValueError:
        raise InputError("a quote is not closed") from None


def _note_variables(words: list[str], line: ServeLine) -> None:
    for word in words:
        if found := ASSIGNMENT.fullmatch(re.sub(r"^(?:--env=|-e(?=[A-Z]))", "", word)):
            line.variables[found[1]] = expanded(found[2], line.variables)


def _arguments(words: list[str], line: ServeLine) -> list[str]:
    """The words that reach vLLM. Those before them give variables and mounts."""
    start = _start_of_arguments(words)
    before = words if start is None else words[:start]
    _note_variables(before, line)
    for flag, value in zip(before, [*before[1:], ""], strict=True):
        volume = value if flag in ("-v", "--volume") else flag.removeprefix("--volume=") if "--volume=" in flag else ""
        host, _, inside = expanded(volume, line.variables).partition(":")
        if inside:
            line.mounts[inside.partition(":")[0]] = host
    if start is not None:
        return [expanded(word, line.variables) for word in words[start:]]
    if inner := [each for word in words if " " in word for each in commands_in(word) if _PROGRAM.search(each)]:
        return _arguments(_words(inner[0]), line)  # as in `bash -c "vllm serve ..."`
    raise InputError("cannot tell where vLLM's own arguments start")


def _start_of_arguments(words: list[str]) -> int | None:
    pairs = list(enumerate(itertools.pairwise(words)))
    for index, (word, following) in pairs:
        if following == "serve" and (word.endswith("vllm") or word.startswith("vllm.entrypoints.")):
            return index + 2
    for index, (word, following) in pairs:
        if word == "-m" and following.startswith("vllm.entrypoints."):
            return index + 2
    if any(_PROGRAM.search(word) for word in words):
        return None
    for index, (word, following) in pairs:
        is_a_value = word.startswith("-") and not _DOCKER_SWITCH.fullmatch(word)
        if _IMAGE.fullmatch(following) and not is_a_value:
            return index + 3 if words[index + 2 : index + 3] == ["serve"] else index + 2
    return None


def _flags(arguments: list[str]) -> tuple[list[str], dict[str, Any]]:
    """The words that belong to no flag, and the options."""
    loose: list[str] = []
    flags: list[tuple[str, list[str]]] = []
    values = loose
    for word in arguments:
        if word in ("$@", "--"):
            continue
        if not _FLAG.fullmatch(word):
            values.append(word)
            continue
        name, has_value, value = re.sub(r"^-O(?=\d)", "-O=", word).lstrip("-").partition("=")
        flag, dot, keys = name.partition(".")
        flag = _SHORT_FLAGS.get(flag, flag.replace("_", "-"))
        flags.append((flag + dot + keys, [value] if has_value else []))
        values = loose if has_value or _SWITCH.fullmatch(flag) else flags[-1][1]
    layers = [_OPTIONS.validate_python({name: _value(name, words)}) for name, words in flags]
    return loose, merge_options(*layers)


def _value(name: str, words: list[str]) -> Any:
    if len(words) != 1:
        return words or True
    word = words[0]
    try:
        value = json.loads(word)
    except ValueError as error:
        if word.startswith("{") and name != "chat-template":
            raise InputError(f"--{name}: not valid JSON ({error}); put it in single quotes") from None
        return {"True": True, "False": False}.get(word, word) if "." in name else word
    return value if "." in name or isinstance(value, dict) or json.dumps(value) == word else word


def _config(name: str, line: ServeLine) -> dict[str, Any]:
    if not (path := line.local(name)):
        raise InputError(f"--config: there is no file {name}")
    if not isinstance(config := read_document(path), dict):
        raise InputError(f"--config: {path} holds no keys and values")
    parsed = {key: _value(key, [value]) if isinstance(value, str) else value for key, value in config.items()}
    return _OPTIONS.validate_python(parsed)
