"""Executes a notebook with papermill, on a kernel that nobody had to register."""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

from evalkit.errors import EvalkitError
from evalkit.paths import NOTEBOOKS, write_atomically
from evalkit.redaction import redacted_json


class NotebookError(EvalkitError):
    """A cell of the notebook raised, or its kernel died."""


def shipped_notebook(name: str) -> Path:
    return NOTEBOOKS / f"{name}.ipynb"


def execute_notebook(notebook: Path, output: Path, parameters: dict[str, Any]) -> None:
    """The executed notebook is kept, redacted, however the execution ends."""
    import papermill
    from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
    from jupyter_client.manager import AsyncKernelManager
    from nbclient.exceptions import DeadKernelError

    class OwnInterpreter(KernelSpecManager):
        """The user's own `python3` kernel may be an environment without evalkit."""

        def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
            argv = [sys.executable, "-m", "ipykernel_launcher", "--log-level=ERROR", "-f", "{connection_file}"]
            return KernelSpec(argv=argv, language="python")

    with tempfile.TemporaryDirectory(prefix="evalkit-") as scratch:
        executed = Path(scratch) / "executed.ipynb"
        # Unix sockets cannot collide between kernels that start side by side, as ports can.
        manager = AsyncKernelManager(kernel_spec_manager=OwnInterpreter(), transport="ipc", ip=f"{scratch}/kernel")
        try:
            papermill.execute_notebook(
                notebook, executed, parameters, kernel_name="python3", progress_bar=False, km=manager, start_timeout=300
            )
        except papermill.PapermillExecutionError as error:
            raise NotebookError(f"{error.ename}: {error.evalue} (see {output})") from None
        except DeadKernelError:
            raise NotebookError(f"the kernel died (see {output})") from None
        finally:
            _end_kernel(manager)
            if executed.exists():
                write_atomically(output, redacted_json(json.loads(executed.read_bytes()), indent=1) + "\n")


def _end_kernel(manager: Any) -> None:
    from jupyter_core.utils import run_sync

    if manager.has_kernel:
        run_sync(manager.shutdown_kernel)(now=True)
