"""Reads a source checkout: its files as they are, or those of any commit. Nothing here writes to it."""

import functools
import hashlib
import io
import os
import re
import tarfile
from dataclasses import dataclass
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.version import InvalidVersion, Version

from evalkit.core import InputError
from evalkit.core.git import complaint, run_git
from evalkit.core.paths import digest

REQUIREMENTS = "requirements/common.txt"
_COMPILED = re.compile(r"\.(so|pyc)$|^vllm/vllm-rs$")


@dataclass(frozen=True)
class Checkout:
    root: Path
    revision: str = ""  # without one, the working tree

    def _git(self, *arguments: str) -> bytes:
        done = run_git(self.root, *arguments)
        if done.returncode:
            raise InputError(f"{self.root}: {complaint(done)}")
        return done.stdout

    def _ask(self, *arguments: str) -> str:
        """git's answer, or nothing if it has none."""
        done = run_git(self.root, *arguments) if self.has_history else None
        return done.stdout.decode(errors="replace").strip() if done and not done.returncode else ""

    @property
    def has_history(self) -> bool:
        return (self.root / ".git").exists()

    def check(self) -> None:
        if not self.revision and not (self.root / "vllm" / "__init__.py").is_file():
            hint = f"; for an environment, write python:{self.root}" if (self.root / "bin" / "python").exists() else ""
            raise InputError(f"{self.root} is not a vLLM checkout: it has no vllm/__init__.py{hint}")

    def commit(self) -> str:
        """The whole hash of the revision, or of HEAD."""
        if not self.has_history:
            raise InputError(f"{self.root} is not the top of a git repository, so it has no commits")
        wanted = self.revision or "HEAD"
        self._git("rev-parse", "--git-dir")  # so that git's own reason shows, such as a folder that it distrusts
        if not (found := self._ask("rev-parse", "--verify", "--end-of-options", f"{wanted}^{{commit}}")):
            raise InputError(f"{self.root} has no commit {wanted!r}")
        return found

    def subject(self) -> str:
        return self._ask("log", "-1", "--format=%s", self.revision) if self.revision else "the working tree"

    @functools.cached_property
    def files(self) -> dict[str, bytes]:
        """The package's sources and its requirements, by their paths from the root."""
        found = self._committed_files() if self.revision else self._present_files()
        if "vllm/__init__.py" not in found:
            raise InputError(f"{self.root}@{self.revision or 'HEAD'} is not vLLM: it has no vllm/__init__.py")
        return {path: found[path] for path in sorted(found) if not _COMPILED.search(path)}

    def _committed_files(self) -> dict[str, bytes]:
        present = self._git("ls-tree", "--name-only", self.revision, "vllm", REQUIREMENTS).decode().split()
        if not present:
            return {}
        with tarfile.open(fileobj=io.BytesIO(self._git("archive", self.revision, *present))) as archive:
            opened = ((member.name, archive.extractfile(member)) for member in archive if member.isfile())
            return {name: file.read() for name, file in opened if file}

    def _present_files(self) -> dict[str, bytes]:
        if self.has_history:
            listed = self._git("ls-files", "-z", "--cached", "--others", "--exclude-standard", "vllm")
            paths = os.fsdecode(listed).split("\0")
        else:
            paths = [path.relative_to(self.root).as_posix() for path in self.root.glob("vllm/**/*")]
        wanted = (path for path in [*paths, REQUIREMENTS] if not _COMPILED.search(path))
        return {path: (self.root / path).read_bytes() for path in wanted if (self.root / path).is_file()}

    def content_hash(self) -> str:
        return digest([(path, hashlib.sha256(content).hexdigest()) for path, content in self.files.items()])

    def requirements(self) -> list[str]:
        text = self.files.get(REQUIREMENTS, b"").decode("utf-8-sig")
        lines = (re.sub(r"(^|\s)#.*", "", line).strip() for line in text.splitlines())
        try:
            return [str(Requirement(line)) for line in lines if line and not line.startswith("-")]
        except InvalidRequirement as error:
            raise InputError(f"{self.root / REQUIREMENTS}: {' '.join(str(error).split())}") from None

    def version(self) -> Version | None:
        """The newest version that a tag or an earlier build speaks of: in a fork, either may be stale."""
        claims = [self._ask("describe", "--tags", "--abbrev=0", "--match=v[0-9]*", self.revision or "HEAD")]
        for path in ("vllm/_version.py", "PKG-INFO"):
            if self.revision:
                text = self._ask("show", f"{self.revision}:{path}")
            else:
                text = (self.root / path).read_text(errors="replace") if (self.root / path).is_file() else ""
            claims += re.findall(r"^(?:Version: |__version__ = (?:version = )?['\"])([\w.+]+)", text, re.MULTILINE)
        return max(filter(None, map(_as_version, claims)), default=None)

    def last_upstream_commit(self) -> str:
        """Where this leaves vLLM's main branch, if a remote is vLLM's own repository."""
        remotes = re.findall(r"^(\S+)\t\S*[:/]vllm-project/vllm(?:\.git)?/? ", self._ask("remote", "-v"), re.MULTILINE)
        return self._ask("merge-base", self.revision or "HEAD", f"{remotes[0]}/main") if remotes else ""

    def commits_to(self, other: "Checkout") -> list[str]:
        """The way from this commit to another, both included.

        Release tags lie on branches, so the way may first lead back to where the two histories part.
        Going forward, it leaves out the commits that change nothing that a server runs.
        """
        start, end = self.commit(), other.commit()
        if not (fork := self._ask("merge-base", start, end)):
            raise InputError(f"{self.root}: {start[:12]} and {end[:12]} share no history; is the clone shallow?")
        back = self._git("rev-list", "--first-parent", f"{fork}..{start}").decode().split()
        forward = self._git("rev-list", "--first-parent", "--reverse", f"{fork}..{end}", "--", "vllm", REQUIREMENTS)
        return list(dict.fromkeys([*back, fork, *forward.decode().split(), end]))


def _as_version(text: str) -> Version | None:
    try:
        version = Version(text)
    except InvalidVersion:
        return None
    return version if version.release[:2] > (0, 1) else None  # a build with no tags calls itself 0.1.dev
