"""Names the functions of vLLM that a request's time goes to, with py-spy."""

import contextlib
import re
import signal
import subprocess
import sysconfig
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from evalkit.core import listed
from evalkit.core.scratch import scratch_folder
from evalkit.servers.backends.protocol import Server
from evalkit.servers.serving.launch import WORKER_PACKAGE

_FRAME = re.compile(r"([\w<>]+) \((?:[^;]*/)?(vllm/[^;:]+):\d+\)")
_OUR_STEP = re.compile(rf"counted \([^;]*{WORKER_PACKAGE}/")
_WAITING = ("_process_input_queue", "process_input_sockets", "process_output_sockets", "wait_for_completion_or_failure")
_MOST_NAMED, _SMALLEST_SHARE = 3, 0.1


def hot_spots(server: Server, send: Callable[[], object]) -> str:
    """In words. Time in a library counts for the function of vLLM that called it."""
    with scratch_folder() as folder:
        with contextlib.ExitStack() as stack:
            for pid in server.processes():
                stack.enter_context(_sampling(pid, folder / str(pid)))
            send()
        stacks = [line.rpartition(" ") for file in folder.glob("[0-9]*") for line in file.read_text().splitlines()]
    samples = Counter[str]()
    for frames, _, count in stacks:
        if (own := _FRAME.findall(frames)) and not _OUR_STEP.search(frames) and own[-1][0] not in _WAITING:
            samples["{} ({})".format(*own[-1])] += int(count)
    shares = {name: count / samples.total() for name, count in samples.most_common(_MOST_NAMED)}
    if named := [f"{share:.0%} to {name}" for name, share in shares.items() if share >= _SMALLEST_SHARE]:
        return f"of the time in vLLM's Python, {listed(named)}"
    return "no one function of vLLM's Python stands out" if samples else "py-spy saw none of it in vLLM's Python"


@contextlib.contextmanager
def _sampling(pid: int, out: Path) -> Iterator[None]:
    program = str(Path(sysconfig.get_path("scripts"), "py-spy"))
    command = [
        program,
        "record",
        "--nonblocking",
        "--full-filenames",
        "--format=raw",
        f"--pid={pid}",
        f"--output={out}",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as spy:
        try:
            assert spy.stdout
            spy.stdout.readline()  # it has attached, or it has ended since this is no Python process
            yield
        finally:
            spy.send_signal(signal.SIGINT)
            spy.communicate()
