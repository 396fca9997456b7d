"""A build: one vLLM to test, in an environment that is ready to run."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

from evalkit.core import InputError

INSPECT = """
import importlib.metadata as metadata, importlib.util, json, platform, sys
versions = {"python": platform.python_version()}
for name in ("vllm", "xgrammar", "llguidance", "torch", "transformers", *sys.argv[1:]):
    versions.update({name: found.version for found in list(metadata.distributions(name=name))[:1]})
print(json.dumps([importlib.util.find_spec("vllm").submodule_search_locations[0], versions]))
"""


@dataclass(frozen=True)
class Build:
    name: str  # as results show it: `latest` has become a version by now
    python: Path
    package: Path  # the `vllm` folder
    versions: dict[str, str]
    fingerprint: str  # changes whenever the code under test does
    is_snapshot: bool = False  # `package` lies outside the environment, and must go ahead on the import path
    packages_of: str = ""  # the day, or the freeze, that its packages are from

    @property
    def version(self) -> str:
        return self.versions["vllm"]


def inspect_environment(python: Path, *packages: str) -> tuple[Path, dict[str, str]]:
    """Where an interpreter's vLLM lies, and the versions that matter. vLLM itself is not imported."""
    try:
        done = subprocess.run([python, "-I", "-c", INSPECT, *packages], capture_output=True, text=True)
    except OSError as error:
        raise InputError(f"cannot run {python}: {error.strerror}") from None
    if done.returncode:
        raise InputError(f"{python} has no vLLM installed")
    package, versions = json.loads(done.stdout.splitlines()[-1])
    if "vllm" not in versions:
        raise InputError(f"{python} finds a vllm folder, but no package metadata for it")
    return Path(package), versions
