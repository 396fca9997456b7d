"""What the fork server imports.

Some releases choose their platform while `vllm` itself is imported. That must not happen halfway through the module
that defines the platform.
"""

import importlib

from .branches import measure_imports, share_marks

measure_imports()
importlib.import_module("vllm")
_internals = importlib.import_module(".vllm_internals", __package__)
preload = _internals.preload


def run_program() -> None:
    share_marks()
    _internals.run_program()
