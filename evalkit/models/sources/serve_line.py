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
from evalkit.formats import read_document, read_text
from evalkit.formats.shell import UNSET, Command, commands_in

_PROGRAM = re.compile(r"\bvllm\s+serve\b|\s-m\s+vllm\.entrypoints\.|\b(?:docker|podman)\s+run\b(?s:.*)vllm")
_COMMENT_LINE = re.compile(r"^[ \t]*#.*", re.MULTILINE)
_ROOT_PROMPT = re.compile(r"\A# (?=vllm serve|docker run|python3? -m)")
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)
IMAGE = re.compile(r"[\w.:/-]*vllm[\w./-]*(?:[:@]\S+)?")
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
    image: str = ""

    @property
    def build(self) -> str | None:
        """What an official image holds. `latest` was something else when it was pulled."""
        found = re.search(r"vllm-openai[\w-]*:(?:v(\d+\.\d+\.\d+(?:\.post\d+)?)(?![\w.])|nightly-(\w{40}))", self.image)
        return found and (found[1] or f"commit:{found[2]}")

    def text_of(self, name: str) -> str | None:
        return read_text(path) if (path := self.local(name)) and path.is_file() else None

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
    is_profile = re.search(r"""^[\s{]*["']?(?:id|extends|like)["']?\s*:""", text, re.MULTILINE)
    return not is_profile and bool(_PROGRAM.search(_COMMENT_LINE.sub("", _ROOT_PROMPT.sub("", text))))


def serves(words: list[str]) -> bool:
    return words[:1] not in (["echo"], ["printf"], ["pkill"], ["pgrep"]) and bool(_PROGRAM.search(" ".join(words)))


def parse_serve_line(text: str, folder: Path) -> ServeLine:
    """A leading `# ` is root's prompt, if the text serves nothing without that line."""
    line = ServeLine(folder)
    serving = _serving(text, line) or _serving(_ROOT_PROMPT.sub("", text), line)
    if len(serving) != 1:
        raise InputError(f"expected one `vllm serve` command, and found {len(serving)}")
    line.variables = serving[0].variables
    return read_command(serving[0].words, line)


def _serving(text: str, line: ServeLine) -> list[Command]:
    try:
        return [each for each in commands_in(text, line.variables, line.text_of) if serves(each.words)]
    except ValueError as error:
        raise InputError(str(error)) from None


def variables_in(name: str, line: ServeLine, is_needed: bool = True) -> dict[str, str]:
    """Of an environment file, as Docker, Compose and systemd read one."""
    if (text := line.text_of(name)) is None and is_needed:
        raise InputError(f"its variables are in {name}, which is not here; copy it from the server")
    pairs = re.findall(
        r"""(?m)^[ \t]*(?:export +)?(\w+) *= *(?:"([^"]*)"|'([^']*)'|(.*?))[ \t]*(?: #.*)?$""", text or ""
    )
    return {name: "".join(values) for name, *values in pairs}


def read_command(words: list[str], line: ServeLine) -> ServeLine:
    """Fills in the line from the words of the command that starts vLLM, or its container."""
    models, options = _flags(_arguments(words, line))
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


def _arguments(words: list[str], line: ServeLine) -> list[str]:
    """The words that reach vLLM. Those before them give variables, mounts and the image."""
    start = _start_of_arguments(words)
    before = words if start is None else words[:start]
    for flag, value in itertools.pairwise(["", *before]):
        flag, value = value.split("=", 1) if re.match(r"--(env|env-file|volume)=", value) else (flag, value)
        if flag == "--env-file":
            line.variables |= variables_in(value, line)
        elif flag in ("-v", "--volume") and ":" in value:
            line.mounts[value.split(":")[1]] = value.split(":")[0]
        elif found := _ASSIGNMENT.fullmatch(re.sub(r"^-e(?=[A-Z])", "", value)):
            line.variables |= {} if _PROGRAM.search(value) else {found[1]: found[2]}
        elif "vllm-openai" in value and " " not in value:
            line.image = value
    if start is not None:
        return words[start:]
    if inner := [each for word in words if _PROGRAM.search(word) for each in _serving(word, line)]:
        line.variables = inner[0].variables
        return _arguments(inner[0].words, line)  # as in `bash -c "vllm serve ..."`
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
        if IMAGE.fullmatch(following) and not is_a_value:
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
            takes_a_model = values is loose and not any(name == "model" for name, _ in flags)
            if UNSET.fullmatch(word) and (values or (values is loose and not takes_a_model)):
                name = word.strip("${}()[@]")
                raise InputError(
                    f"{word} is not set there, and may hold flags; set it, or write {name}= if it is empty"
                )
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
