"""Runs a Ray cluster with one node in each folder given, until it is killed. Writes its address to `address`."""

import os
import signal
import sys
from pathlib import Path

from ray.cluster_utils import Cluster

if __name__ == "__main__":
    cluster = Cluster()
    for folder in sys.argv[1:]:
        os.chdir(folder)
        os.environ["NODE"] = Path(folder).name
        cluster.add_node(num_cpus=1, memory=4 * 2**30, object_store_memory=80 * 2**20, include_dashboard=False)
    os.chdir(sys.argv[1])
    Path("address").write_text(cluster.address)
    signal.pause()
