"""Runs a Ray cluster with one node in each folder given, until it is killed. Writes its address to `address`."""

import contextlib
import os
import signal
import socket
import sys
from pathlib import Path

from ray.cluster_utils import Cluster


def ports():
    """Left to choose, a node waits for its agents to report theirs, and gives up on a busy machine."""
    names = ("runtime_env_agent_port", "metrics_agent_port", "metrics_export_port", "dashboard_agent_listen_port")
    with contextlib.ExitStack() as stack:
        return {name: stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for name in names}


if __name__ == "__main__":
    cluster = Cluster()
    for folder in sys.argv[1:]:
        os.chdir(folder)
        os.environ["NODE"] = Path(folder).name
        cluster.add_node(
            num_cpus=1, memory=4 * 2**30, object_store_memory=80 * 2**20, include_dashboard=False, **ports()
        )
    os.chdir(sys.argv[1])
    Path("address").write_text(cluster.address)
    signal.pause()
