"""Where a native server's command runs: here, in a container, and on further machines."""

import json
import os
import shlex
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from evalkit.formats import Hardware
from evalkit.models.weights import hub_cache, login_file
from evalkit.servers.backends.native.machines import Peer, on_peer

_HUB_IN_CONTAINER, _LOGIN_IN_CONTAINER = "/evalkit/huggingface", "/evalkit/huggingface-login"
# By name, so that no value is shown.
_PASSED_INTO_CONTAINER = (
    "HF_TOKEN", "HUGGING_FACE_HUB_TOKEN", "HF_ENDPOINT", "HF_HUB_OFFLINE", "CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER",
)  # fmt: skip
# A command that comes through ssh reads no profile, so it would lack what the user's shell has set for compiling.
_COMPILERS, _COMPILER_VARIABLES = ("nvcc", "gcc", "clang", "c++"), ("CUDA_HOME", "CUDA_PATH", "CC", "CXX", "CPATH")
_AT_ONCE = 'exec "$@"'
# No signal reaches a container or another machine when its client is killed. But its input closes.
_UNTIL_INPUT_CLOSES = (
    'exec 3<&0; "$@" & server=$!; (cat <&3; kill $server; sleep 20; kill -9 $server) >/dev/null 2>&1 & '
    "wait $server; status=$?; kill $! 2>/dev/null; exit $status"
)


class Part(NamedTuple):
    """What one machine runs."""

    peer: Peer
    environment: dict[str, str]
    command: list[str]


class Placement(NamedTuple):
    hardware: Hardware
    environment: dict[str, str]
    inputs: tuple[str, ...]  # files and folders that the server reads, at the same path wherever it runs
    logged_in: tuple[Peer, ...] = ()  # the machines that have a Hugging Face login
    addresses: Mapping[str, str] = {}  # each peer's own, on its route to this machine

    def parts(self, serve: list[str], own: dict[str, str], state: Path | None) -> list[Part]:
        """This machine's first. `own` and `state` belong to one start on this machine."""
        parts = [Part(None, self.environment | own, serve)]
        for rank, peer in enumerate(self.hardware.peers, start=1):
            parts.append(Part(peer, self._environment_on(peer), [*serve, "--node-rank", str(rank), "--headless"]))
        if not self.hardware.image:
            return parts
        return [Part(p.peer, {}, self._contained(p, _UNTIL_INPUT_CLOSES, None if p.peer else state)) for p in parts]

    def wrap(self, programs: Path, serve: list[str], own: dict[str, str], state: Path) -> list[str]:
        """A single command that runs every part. Unless an image holds `vllm`, it lies in `programs`."""
        here, *peers = self.parts(serve, own, state)
        if not peers and not self.hardware.image:
            return serve
        commands = [here.command]
        for part in peers:
            command = part.command if self.hardware.image else _in_build(programs, part, _UNTIL_INPUT_CLOSES)
            commands.append(on_peer(str(part.peer), command))
        return [sys.executable, "-I", "-S", str(Path(__file__).with_name("together.py")), json.dumps(commands)]

    def short_command(self, programs: Path, peer: Peer, command: list[str]) -> list[str]:
        """What a machine runs so that a command sees all that its server would."""
        part = Part(peer, self._environment_on(peer), command)
        return self._contained(part, _AT_ONCE, None) if self.hardware.image else _in_build(programs, part, _AT_ONCE)

    def _environment_on(self, peer: Peer) -> dict[str, str]:
        if not peer:
            return self.environment
        exported = {name: os.environ[name] for name in _COMPILER_VARIABLES if name in os.environ}
        # Left to itself, vLLM announces the address of the default route, which this machine may not reach.
        address = {"VLLM_HOST_IP": self.addresses.get(peer, "<its-address>")}
        return ({} if self.hardware.image else exported) | self.environment | address

    def _contained(self, part: Part, script: str, state: Path | None) -> list[str]:
        hardware, environment = self.hardware, part.environment | {"HF_HUB_CACHE": _HUB_IN_CONTAINER}
        volumes = [f"{hub_cache(part.environment)}:{_HUB_IN_CONTAINER}", *(f"{p}:{p}:ro" for p in self.inputs)]
        volumes += [f"{state}:{state}"] if state else []
        if part.peer in self.logged_in:
            volumes.append(f"{login_file(part.environment)}:{_LOGIN_IN_CONTAINER}:ro")
            environment["HF_TOKEN_PATH"] = _LOGIN_IN_CONTAINER
        passed = [name for name in _PASSED_INTO_CONTAINER if name not in environment]
        return [
            *hardware.container_command,
            *("run", "--rm", "--interactive", "--network", "host", "--ipc", "host"),
            *hardware.container_options,
            *(word for volume in volumes for word in ("--volume", volume)),
            *(word for variable in [*map("=".join, environment.items()), *passed] for word in ("--env", variable)),
            *("--entrypoint", "sh", str(hardware.image), "-c", script, "sh", *part.command),
        ]


def _in_build(programs: Path, part: Part, script: str) -> list[str]:
    """The machine's own PATH, after the build's programs and before the folders of this machine's compilers."""
    compilers = dict.fromkeys(str(Path(found).parent) for found in map(shutil.which, _COMPILERS) if found)
    path = ":".join([shlex.quote(str(programs)), '"$PATH"', *map(shlex.quote, compilers if part.peer else ())])
    variables = map("=".join, part.environment.items())
    return ["env", *variables, "/bin/sh", "-c", f"PATH={path}; {script}", "sh", *part.command]
