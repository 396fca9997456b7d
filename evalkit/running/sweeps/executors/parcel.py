"""A job packed with the files that it needs, for a machine that shares no disk with this one."""

import hashlib
import json
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from evalkit.core import Cell, Document, EvalkitError, RunSettings
from evalkit.core.paths import cached_folder, digest
from evalkit.core.store.provenance import evalkit_digest
from evalkit.formats import Case, load_hardware, load_patch
from evalkit.models.profile import load_model
from evalkit.running.plan import Plan
from evalkit.running.sweeps.jobs import Job, Recipe
from evalkit.servers.backends import backend_of
from evalkit.servers.builds.names import parse_build
from evalkit.servers.builds.resolve import source_fingerprint

_HERE = "@PARCEL@"  # stands for the folder that the parcel is unpacked in
_TOKENIZER_SUFFIXES = (".json", ".txt", ".model", ".tiktoken", ".jinja")
_MAX_FILE_BYTES = 64 * 2**20  # anything larger is weights, which the other machine must have


def _build_digest(cell: Cell) -> str | None:
    """A build on the user's disk does not travel, so the other machine must have the same at the same path."""
    if not backend_of(cell).starts_server or not cell.build:
        return None
    name = parse_build(cell.build)
    return source_fingerprint(cell.build) if name.local_paths and name.kind != "python" else None


@dataclass(frozen=True)
class PackedCell:
    cell: dict[str, Any]
    files: dict[str, bytes]
    documents: dict[str, Any]  # files whose values may name others in the parcel
    evalkit_digest: str
    build_digest: str | None

    @classmethod
    def of(cls, cell: Cell) -> "PackedCell":
        packer = _Packer()
        settings = cell.model_dump(mode="json") | {
            "model": packer.model(cell.model),
            "patches": [packer.document(name, load_patch(name)) for name in cell.patches],
            "hardware": cell.hardware and packer.hardware(cell.hardware),
            "options": packer.with_files(cell.options),
        }
        return cls(settings, packer.files, packer.documents, evalkit_digest(), _build_digest(cell))

    def unpack(self) -> Cell:
        if evalkit_digest() != self.evalkit_digest:
            raise EvalkitError("this node has another evalkit than the machine that started the run")

        def placed(value: Any, folder: Path) -> str:
            return json.dumps(value).replace(_HERE, json.dumps(str(folder))[1:-1])

        def fill(folder: Path) -> None:
            documents = {name: placed(value, folder).encode() for name, value in self.documents.items()}
            for name, content in (self.files | documents).items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(content)

        hashes = {name: hashlib.sha256(content).hexdigest() for name, content in self.files.items()}
        folder = cached_folder("parcels", digest([hashes, self.documents]), fill)
        cell = Cell.model_validate_json(placed(self.cell, folder))
        if _build_digest(cell) != self.build_digest:
            raise EvalkitError(f"this node has other files at {cell.build} than the machine that started the run")
        return cell


@dataclass(frozen=True)
class Parcel:
    cell: PackedCell
    cases: list[Case]
    settings: RunSettings
    recipe: Recipe
    notebook: bytes

    @classmethod
    def of(cls, job: Job) -> "Parcel":
        notebook = job.recipe.notebook.read_bytes()
        return cls(PackedCell.of(job.cell), job.plan.asked, job.plan.settings, job.recipe, notebook)

    def unpack(self) -> Job:
        cell, name = self.cell.unpack(), "notebook.ipynb"
        folder = cached_folder("parcels", digest(self.notebook), lambda new: (new / name).write_bytes(self.notebook))
        cases = [_with_model(case, cell.model) for case in self.cases]
        return Job(Plan(cell, cases, self.settings), replace(self.recipe, notebook=folder / name))


def _with_model(case: Case, model: str) -> Case:
    """A case's own profile may be a file that stayed behind. Only the cell's is used."""
    controls = [_with_model(control, model) for control in case.control_cases]
    return case.model_copy(update={"model": model, "controls": controls})


class _Packer:
    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}
        self.documents: dict[str, Any] = {}

    def model(self, name: str) -> str:
        return self.document(name, load_model(name))

    def hardware(self, name: str) -> str:
        if not Path(name).is_absolute():
            return name
        hardware = load_hardware(name)  # its other paths are the serving machine's
        model = hardware.model and self.model(hardware.model)
        return self._add(name, hardware.model_dump(mode="json", exclude={"extends"}) | {"model": model})

    def document(self, name: str, loaded: Document) -> str:
        """The name to use on the other machine, which has the catalog already."""
        if not Path(name).is_absolute():
            return name
        return self._add(name, self.with_files(loaded.model_dump(mode="json", exclude={"extends"})))

    def _add(self, name: str, value: Any) -> str:
        place = f"documents/{len(self.documents)}/{Path(name).stem}.json"
        self.documents[place] = value
        return f"{_HERE}/{place}"

    def with_files(self, value: Any, key: str = "") -> Any:
        """`value`, with each file that it names packed."""
        if isinstance(value, dict):
            return {name: self.with_files(inner, name) for name, inner in value.items()}
        if isinstance(value, list):
            return [self.with_files(inner, key) for inner in value]
        if not isinstance(value, str) or not value.startswith("/") or key.endswith("weights"):
            return value
        path = Path(value)
        place = f"files/{len(self.files)}/{path.name}"
        if key == "tokenizer" and path.is_dir():
            parts = (file for file in sorted(path.iterdir()) if file.suffix in _TOKENIZER_SUFFIXES)
            self.files |= {f"{place}/{file.name}": file.read_bytes() for file in parts}
        elif os.path.isfile(path) and path.stat().st_size <= _MAX_FILE_BYTES:  # noqa: PTH113 (a long text is no error)
            self.files[place] = path.read_bytes()
        else:
            return value
        return f"{_HERE}/{place}"
