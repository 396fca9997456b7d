"""Runs one parcel inside a Ray worker, and packs its results for the way back."""

import atexit
import contextlib
import functools
import os
import tempfile
from pathlib import Path
from typing import NamedTuple

from evalkit.core import EvalkitError
from evalkit.core.paths import write_atomically
from evalkit.core.redaction import redact, redact_file
from evalkit.core.scratch import scratch_folder
from evalkit.core.store.folder import CELL_FILE, LOG_FILE, NOTEBOOK_FILE, ResultsFolder
from evalkit.running.cell_run import CellRun
from evalkit.running.plan import Try
from evalkit.running.sweeps.executors.parcel import Parcel
from evalkit.running.sweeps.notebooks import KernelSettings
from evalkit.servers.backends import backend_of
from evalkit.servers.processes.warm import POOL_VARIABLE, own_pool, shared_pool
from evalkit.servers.serving.launch import only_gpus


class Delivery(NamedTuple):
    files: dict[str, bytes]  # of the cell's folder
    failure: str | None

    def store(self, cell_run: CellRun, done: set[Try]) -> None:
        """Adds what came back to the sweep's own folder."""
        writer = cell_run.writer
        texts = {name: self.files.get(name, b"").decode(errors="replace") for name in (NOTEBOOK_FILE, LOG_FILE)}
        if texts[NOTEBOOK_FILE]:
            write_atomically(writer.path / NOTEBOOK_FILE, texts[NOTEBOOK_FILE])
        with (writer.path / LOG_FILE).open("a", encoding="utf-8") as log:
            log.write(texts[LOG_FILE])
        if CELL_FILE in self.files:
            with tempfile.TemporaryDirectory(dir=writer.path, prefix=".writing-") as scratch:
                theirs = ResultsFolder.create(scratch)
                theirs.cell_path(writer.path.name).mkdir(parents=True)
                for name, content in self.files.items():
                    (theirs.cell_path(writer.path.name) / Path(name).name).write_bytes(content)
                cell_run.adopt(theirs, done)


class _Warmth:
    """What a worker keeps between its tasks: kernels, and the imports of its last build and patches."""

    def __init__(self) -> None:
        self._lasting, self._pool_owner = contextlib.ExitStack(), contextlib.ExitStack()
        atexit.register(self._lasting.close)
        self._lasting.enter_context(self._pool_owner)
        self.kernels = self._lasting.enter_context(own_pool())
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
    if backend_of(job.cell).uses_gpus:  # Ray sets it anew for each task
        environment |= only_gpus([os.environ.get("CUDA_VISIBLE_DEVICES", "")])
    with scratch_folder() as scratch:
        folder = ResultsFolder.create(scratch)
        path, failure = folder.cell_path(job.cell.key), None
        try:
            job.execute(folder, KernelSettings(environment, job.recipe.timeout, pool=_warmth().kernels))
        except EvalkitError as error:
            failure = redact(str(error).replace(f"{path}/", ""))
        redact_file(path / LOG_FILE)
        return Delivery({file.name: file.read_bytes() for file in path.glob("[!.]*") if file.is_file()}, failure)
