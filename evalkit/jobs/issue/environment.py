"""The environment block of an issue, from the build under test."""

import functools
import os
import re
import subprocess
from pathlib import Path

from uv import find_uv_bin

from evalkit.core import EvalkitError
from evalkit.core.progress import say
from evalkit.core.redaction import redact
from evalkit.core.store.provenance import machine
from evalkit.jobs.issue.evidence import Run
from evalkit.pages.text import clipped
from evalkit.servers.backends import backend_of
from evalkit.servers.builds.resolve import ensure_build

_SECONDS, _MOST_INLINE = 600, 3000
_SAYS_NOTHING = re.compile(r"^=+$|^Collecting|(?:Could not collect|N/A|No CUDA|Not Set|None)$")


@functools.cache
def _collected(name: str, native: bool, fingerprint: str) -> str:
    build = ensure_build(name, native=native)
    if build.fingerprint != fingerprint:
        raise EvalkitError("the build has changed since these results were made")
    say(f"Collecting the environment of vLLM {redact(name)}")
    environment = os.environ | {
        # An environment that uv made has no pip, and the script then asks uv for its packages.
        "PATH": os.pathsep.join(map(str, [build.python.parent, os.getenv("PATH", ""), Path(find_uv_bin()).parent])),
        "UV_PYTHON": str(build.python),
        "PYTHONPATH": str(build.package.parent) if build.is_snapshot else "",
        "PYTHONSAFEPATH": "1",
        "PYTHONDONTWRITEBYTECODE": "",
    }
    # This is all that `vllm collect-env` runs, without the half minute of imports for the other commands.
    command = [str(build.python), "-m", "vllm.collect_env"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, errors="replace", timeout=_SECONDS)
    if done.returncode:
        raise EvalkitError(f"`vllm collect-env` failed: {done.stderr.strip().splitlines()[-1:]}")
    return redact(done.stdout.replace("uv is set\n", ""))


def environment(run: Run) -> str:
    recorded, backend = run.provenance, backend_of(run.cell)
    try:
        if "build_fingerprint" not in recorded:
            raise EvalkitError("the server did not run from a build on this machine")
        if recorded.get("machine") != machine():
            raise EvalkitError("these results were made on another machine")
        text = _collected(run.cell.build, backend.uses_gpus, recorded["build_fingerprint"])
    except (EvalkitError, subprocess.TimeoutExpired) as error:
        say(f"Note: no `vllm collect-env` output, since {redact(str(error))}")
        facts = recorded.get("versions", {}) | (recorded.get("machine", {}) if backend.starts_server else {})
        lines = [f"No `vllm collect-env` output, since {error}.", *(f"{key}: {value}" for key, value in facts.items())]
        return redact("\n".join(lines))
    versions = ", ".join(f"{name} {version}" for name, version in recorded["versions"].items())
    return f"{text.strip()}\n\nRecorded by evalkit: {versions}"


def in_short(text: str) -> str:
    """Without its banners, what it could not find, and the details of the CPU."""
    details = re.sub(r"(?ms)(?<=CPU Info\n)=+\n.*?(^Model name:.*?\n|\Z).*?(?=^=====|\Z)", r"\1", text)
    lines = (" ".join(line.split()) for line in details.splitlines())
    return clipped("\n".join(line for line in lines if line and not _SAYS_NOTHING.search(line)), _MOST_INLINE)
