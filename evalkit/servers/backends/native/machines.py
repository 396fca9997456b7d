"""The machines of one server: this one, which is None, and its peers by their `ssh` names."""

import shlex
import subprocess

from evalkit.core import EvalkitError

Peer = str | None
_SSH_FAILED = 255


def name_of(peer: Peer) -> str:
    return f"the peer {peer}" if peer else "this machine"


def on_peer(peer: str, command: list[str]) -> list[str]:
    return ["ssh", "-o", "BatchMode=yes", "-o", "ServerAliveInterval=30", "--", peer, shlex.join(command)]


def run_on(peer: Peer, command: list[str], timeout: float = 120) -> subprocess.CompletedProcess[str]:
    """A program that is missing or hangs counts as one that failed. A peer out of reach is an error."""
    command = on_peer(peer, command) if peer else command
    try:
        done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL, timeout=timeout)
    except (OSError, subprocess.TimeoutExpired) as error:
        cause = "is not installed" if isinstance(error, FileNotFoundError) else "does not answer"
        done = subprocess.CompletedProcess(command, _SSH_FAILED, "", f"{command[0]} {cause}")
    if peer and done.returncode == _SSH_FAILED:
        raise EvalkitError(f"cannot reach the peer {peer} by ssh with no password: {complaint_of(done)}")
    return done


def complaint_of(done: subprocess.CompletedProcess[str]) -> str:
    return " ".join((done.stderr or done.stdout).split())[-300:]
