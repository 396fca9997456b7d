"""What the fork server needs to start Jupyter kernels."""

import atexit
import importlib
import os
import sys

ENDPOINTS_VARIABLE = "EVALKIT_KERNEL_ENDPOINTS"
_PRELOADED = ("ipykernel.kernelapp", "ipykernel.ipkernel", "jedi", "evalkit.api", "openai.resources")


def preload() -> None:
    for name in _PRELOADED:
        importlib.import_module(name)
    from evalkit.core.store.provenance import evalkit_digest
    from evalkit.protocol.rules import API_RULES
    from evalkit.protocol.rules.reference import false_findings, sdk_reads_a_right_stream

    evalkit_digest()
    for endpoint in API_RULES.keys() & os.environ[ENDPOINTS_VARIABLE].split():
        # The SDKs build their types on first use, which would take each kernel seconds.
        false_findings(endpoint)
        sdk_reads_a_right_stream(endpoint)


def run_program() -> None:
    from ipykernel.kernelapp import launch_new_instance

    sys.path.insert(0, "")  # as in any notebook, modules in the current folder can be imported
    launch_new_instance()
    atexit._run_exitfuncs()  # a forked process ends without them
