"""Runs one parcel inside a Ray worker."""

import atexit
import contextlib
import functools
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

from evalkit.errors import EvalkitError
from evalkit.redaction import redact, redact_file
from evalkit.servers.warm import POOL_VARIABLE, own_pool, shared_pool
from evalkit.store.folder import LOG_FILE, ResultsFolder
from evalkit.sweeps.kernels import WarmKernels, socket_folder
from evalkit.sweeps.notebooks import KernelSettings
from evalkit.sweeps.parcel import Parcel


@dataclass(frozen=True)
class Delivery:
    files: dict[str, bytes]  # of the cell's folder
    failure: str | None


class _Warmth:
    """What a worker keeps between its tasks: kernels, and the imports of its last build and patches."""

    def __init__(self) -> None:
        self._lasting, self._pool_owner = contextlib.ExitStack(), contextlib.ExitStack()
        atexit.register(self._lasting.close)
        self._lasting.enter_context(self._pool_owner)
        scratch = self._lasting.enter_context(socket_folder())
        self.kernels = self._lasting.enter_context(contextlib.closing(WarmKernels(scratch)))
        self._imports: object = None

    def pool_for(self, imports: object) -> Path:
        if imports != self._imports:
            self._pool_owner.close()
            self._imports, self._pool = imports, shared_pool() or self._pool_owner.enter_context(own_pool())
        return self._pool


_warmth = functools.cache(_Warmth)


def run_parcel(parcel: Parcel) -> Delivery:
    try:
        job = parcel.unpack()
    except EvalkitError as error:
        return Delivery({}, redact(str(error)))
    environment = {POOL_VARIABLE: str(_warmth().pool_for(job.imports))}
    if job.cell.backend == "native":  # Ray sets it anew for each task
        environment["CUDA_VISIBLE_DEVICES"] = os.environ.get("CUDA_VISIBLE_DEVICES", "")
    with tempfile.TemporaryDirectory(prefix="evalkit-results-") as scratch:
        folder = ResultsFolder.create(scratch)
        path, failure = folder.cell_path(job.cell.key), None
        try:
            job.execute(folder, KernelSettings(environment, job.recipe.timeout, warm=_warmth().kernels))
        except EvalkitError as error:
            failure = redact(str(error).replace(f"{path}/", ""))
        redact_file(path / LOG_FILE)
        return Delivery({file.name: file.read_bytes() for file in path.glob("[!.]*") if file.is_file()}, failure)
