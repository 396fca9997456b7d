"""What the fork server imports.

Some releases choose their platform while `vllm` itself is imported. That must not happen halfway through the module
that defines the platform.
"""

import importlib

importlib.import_module("vllm")
_internals = importlib.import_module(".vllm_internals", __package__)
preload, run_program = _internals.preload, _internals.run_program
