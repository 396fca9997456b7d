"""The names that users give to builds. `docs/builds.md` lists the forms."""
# ruff: noqa: PTH110, PTH112, PTH113

import re
from dataclasses import dataclass, replace
from os.path import exists, isdir, isfile  # pathlib's raise on text that is too long to be a path
from pathlib import Path
from typing import Literal
from urllib.parse import unquote, urlsplit

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import InvalidWheelFilename, canonicalize_name, parse_wheel_filename

from evalkit.core import InputError
from evalkit.core.redaction import redact

Kind = Literal["release", "range", "wheel", "nightly", "checkout", "python", "freeze"]
_PREFIXES = {"nightly": "commit:", "python": "python:"}
_RELEASE = r"latest|v?\d+\.\d+(?:\.x|[\d.]*?(?:\.?(?:a|b|rc|post|dev)\d+)*(?:\+[\w.]+)?)"
_LONGEST_NAME = 4000
_FORMS = "a release such as 0.32.0, `latest`, a wheel, commit:SHA, a checkout, a `pip freeze` or python:PATH"


@dataclass(frozen=True)
class BuildName:
    kind: Kind
    target: str  # a version, a range, a commit, a URL or an absolute path
    revision: str = ""  # of a checkout; without one, its files as they are now
    base: "BuildName | None" = None  # what a checkout runs over
    overrides: tuple[str, ...] = ()  # requirements that replace the build's own

    def __str__(self) -> str:
        words = [_PREFIXES.get(self.kind, "") + self.target + (f"@{self.revision}" if self.revision else "")]
        words += [f"over {self.base}"] if self.base else []
        return " ".join([*words, *(f"with {override}" for override in self.overrides)])

    @property
    def local_paths(self) -> list[Path]:
        """The files and folders behind the name, which another machine would lack."""
        urls = [Requirement(override).url or "" for override in self.overrides]
        own = [self.target, *(unquote(urlsplit(url).path) for url in urls if url.startswith("file:"))]
        return [Path(path) for path in own if path.startswith("/")] + (self.base.local_paths if self.base else [])


def parse_build(name: object, beside: Path | None = None) -> BuildName:
    """Reads a name, with paths relative to `beside`. Asks no index, and does not look inside a path."""
    text = str(getattr(name, "typed", name)).strip()  # YAML reads 0.30 as a number
    if len(text) > _LONGEST_NAME:
        raise InputError(f"unknown build {text[:40]!r}...: longer than the limit of {_LONGEST_NAME:,} characters")
    if re.search(r"://[^/\s]*@", text) and not re.search(r"ssh://git@", text):
        raise InputError(f"build {redact(text)!r}: leave credentials out of the address; put them in ~/.netrc")
    return _parse(text, beside or Path(), whole=text)


def _parse(text: str, beside: Path, whole: str) -> BuildName:
    if plain := _plain_name(text, beside):  # first, because a path may hold the words `with` and `over`
        return plain
    if found := re.fullmatch(r"(.+)\s+(with|over)\s+(\S.*)", text):
        if found[2] == "with":
            name = _parse(found[1].strip(), beside, whole)
            return replace(name, overrides=(*name.overrides, _override(found[3], beside, whole)))
        name, base = _parse(found[1].strip(), beside, whole), _parse(found[3], beside, whole)
        if name.kind != "checkout" or name.base or base.kind in ("checkout", "range"):
            raise InputError(f"build {whole!r}: `over` puts a checkout over one release, wheel, nightly or environment")
        return replace(name, base=base)
    if text.endswith(".whl") or "/" in text:
        raise InputError(f"unknown build {whole!r}: {_absolute(text, beside)} is neither a file nor a folder")
    raise InputError(f"unknown build {whole!r}: give {_FORMS}")


def _plain_name(text: str, beside: Path) -> BuildName | None:
    if re.fullmatch(_RELEASE, text) and ".." not in text:
        return BuildName("release", text.removeprefix("v"))
    if ends := re.fullmatch(rf"({_RELEASE})\s*\.\.\s*({_RELEASE})?", text):
        return BuildName("range", f"{ends[1].removeprefix('v')}..{(ends[2] or 'latest').removeprefix('v')}")
    if re.fullmatch(r"commit:\S+", text):
        return BuildName("nightly", text.removeprefix("commit:").lower())
    if re.fullmatch(r"https?://\S+", text):
        return BuildName("wheel", text)
    if text.startswith("python:"):
        python = _absolute(text.removeprefix("python:"), beside)
        if exists(python) or not re.search(r"\s(with|over)\s", text):
            # The interpreter itself is not resolved: a virtual environment's is a link to one that lacks vLLM.
            python = python / "bin" / "python" if isdir(python) else python
            return BuildName("python", str(python.parent.resolve() / python.name))
        return None
    path = _absolute(unquote(urlsplit(text).path) if text.startswith("file://") else text, beside)
    if text and isdir(path):
        return BuildName("checkout", str(path.resolve()))
    if path.suffix == ".whl" and isfile(path):
        return BuildName("wheel", str(path.parent.resolve() / path.name))
    if text and isfile(path):
        return BuildName("freeze", str(path.parent.resolve() / path.name))
    for at in re.finditer(r"(?<=.)@(?=\S+$)", text):  # a path may hold one too, and so may a revision
        if isdir(path := _absolute(text[: at.start()], beside)):
            return BuildName("checkout", str(path.resolve()), revision=text[at.end() :])
    return None


def _absolute(path: str, beside: Path) -> Path:
    return (beside / (Path(path).expanduser() if re.match(r"~(/|$)", path) else path)).absolute()


def _override(text: str, beside: Path, whole: str) -> str:
    try:
        if text.endswith(".whl") and isfile(wheel := _absolute(text, beside)):
            return f"{parse_wheel_filename(wheel.name)[0]} @ {wheel.resolve().as_uri()}"
        requirement = Requirement(text)
    except (InvalidRequirement, InvalidWheelFilename):
        hint = "a requirement such as xgrammar==0.2.7, or a wheel; each takes its own `with`"
        raise InputError(f"build {whole!r}: {text!r} must be {hint}") from None
    if canonicalize_name(requirement.name) == "vllm":
        raise InputError(f"build {whole!r}: `with` changes a dependency, not vLLM itself")
    return str(requirement)
