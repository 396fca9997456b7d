"""What the fork server needs to start Jupyter kernels."""

import atexit
import importlib
import sys

_PRELOADED = ("ipykernel.kernelapp", "ipykernel.ipkernel", "jedi", "evalkit.api", "openai.resources")


def preload() -> None:
    for name in _PRELOADED:
        importlib.import_module(name)


def run_program() -> None:
    from ipykernel.kernelapp import launch_new_instance

    sys.path.insert(0, "")  # as in any notebook, modules in the current folder can be imported
    launch_new_instance()
    atexit._run_exitfuncs()  # a forked process ends without them
