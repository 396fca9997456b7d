"""Where a native server's command runs: here, in a container, and on further machines."""

import json
import shlex
import sys
from pathlib import Path
from typing import NamedTuple

from evalkit.formats import Hardware
from evalkit.models.weights import hub_cache

_HUB_IN_CONTAINER = "/evalkit/huggingface"
_PASSED_INTO_CONTAINER = ("HF_TOKEN", "HF_ENDPOINT", "HF_HUB_OFFLINE")  # by name, so that no value is shown
# No signal reaches a container or another machine when its client is killed. But its input closes.
_UNTIL_INPUT_CLOSES = (
    'exec 3<&0; "$@" & server=$!; (cat <&3; kill $server; sleep 20; kill -9 $server) >/dev/null 2>&1 & '
    "wait $server; status=$?; kill $! 2>/dev/null; exit $status"
)


def on_peer(peer: str, command: list[str]) -> list[str]:
    return ["ssh", "-o", "BatchMode=yes", "-o", "ServerAliveInterval=30", "--", peer, shlex.join(command)]


class Part(NamedTuple):
    """What one machine runs."""

    peer: str | None  # None for this machine
    environment: dict[str, str]
    command: list[str]


class Placement(NamedTuple):
    hardware: Hardware
    environment: dict[str, str]
    inputs: tuple[str, ...]  # files and folders that the server reads, at the same path wherever it runs

    def parts(self, serve: list[str], own: dict[str, str], state: Path | None) -> list[Part]:
        """This machine's first. `own` and `state` belong to one start on this machine."""
        parts = [Part(None, self.environment | own, serve)]
        shared = {name: value for name, value in self.environment.items() if name != "VLLM_HOST_IP"}
        for rank, peer in enumerate(self.hardware.peers, start=1):
            parts.append(Part(peer, shared, [*serve, "--node-rank", str(rank), "--headless"]))
        if not self.hardware.image:
            return parts
        return [Part(p.peer, {}, self._contained(p.command, p.environment, None if p.peer else state)) for p in parts]

    def wrap(self, programs: Path, serve: list[str], own: dict[str, str], state: Path) -> list[str]:
        """A single command that runs every part. Unless an image holds `vllm`, it lies in `programs`."""
        here, *peers = self.parts(serve, own, state)
        if not peers and not self.hardware.image:
            return serve
        commands = [here.command]
        for part in peers:
            command = part.command
            if not self.hardware.image:
                script = f'PATH={shlex.quote(str(programs))}:"$PATH"; {_UNTIL_INPUT_CLOSES}'
                command = ["env", *map("=".join, part.environment.items()), "sh", "-c", script, "sh", *command]
            commands.append(on_peer(str(part.peer), command))
        return [sys.executable, "-I", "-S", str(Path(__file__).with_name("together.py")), json.dumps(commands)]

    def _contained(self, serve: list[str], environment: dict[str, str], state: Path | None) -> list[str]:
        hardware = self.hardware
        volumes = [f"{hub_cache(environment)}:{_HUB_IN_CONTAINER}", *(f"{path}:{path}:ro" for path in self.inputs)]
        volumes += [f"{state}:{state}"] if state else []
        variables = [f"{name}={value}" for name, value in (environment | {"HF_HUB_CACHE": _HUB_IN_CONTAINER}).items()]
        passed = [name for name in (*_PASSED_INTO_CONTAINER, "CUDA_VISIBLE_DEVICES") if name not in environment]
        return [
            *hardware.container_command,
            *("run", "--rm", "--interactive", "--network", "host", "--ipc", "host"),
            *hardware.container_options,
            *(word for volume in volumes for word in ("--volume", volume)),
            *(word for variable in [*variables, *passed] for word in ("--env", variable)),
            *("--entrypoint", "sh", str(hardware.image), "-c", _UNTIL_INPUT_CLOSES, "sh", *serve),
        ]
