"""Makes a cell from what a user gave, and tells whether it still means the same server."""

from pathlib import Path
from typing import Any

from evalkit.core import Cell, InputError, UnsupportedError
from evalkit.core.paths import digest
from evalkit.formats import load_hardware, load_patches, portable_name, portable_patch, read_text, validated
from evalkit.models.profile import ModelProfile, load_model
from evalkit.models.sources.naming import portable_model, profile_file, recipe_document
from evalkit.models.sources.recipes import PREFIX as RECIPE
from evalkit.protocol.endpoints import as_mapping
from evalkit.servers.backends import BACKENDS, backend_for, backend_of
from evalkit.servers.backends.protocol import Backend
from evalkit.servers.builds.recipes import recipes_root
from evalkit.servers.builds.resolve import resolve_build, source_fingerprint
from evalkit.servers.serving.dry_run import DEFAULT_PORT, comment


def make_cell(beside: Path | None = None, source: object = "settings", **settings: Any) -> Cell:
    """A cell whose every name has been checked, and means the same from any folder."""
    settings = {key: value for key, value in settings.items() if value is not None}
    backend = backend_for(settings)
    cell = validated(Cell, settings | {"backend": backend.name}, source)
    build = resolve_build(cell.build, beside) if backend.starts_server and cell.build else None
    model = with_its_recipe(portable_model(cell.model, beside), build)
    if "spec" not in settings and backend.starts_server:
        cell = cell.model_copy(update={"spec": load_model(model).spec})
    if "frontend" not in settings and backend.starts_server:
        cell = cell.model_copy(update={"frontend": load_model(model).frontend})
    patches = tuple(dict.fromkeys(portable_patch(p, beside) for p in cell.patches))
    for patch in load_patches(patches):  # results are labelled with the draft length, and the worker drafts by it
        drafts = as_mapping(patch.options.get("speculative-config")).get("num_speculative_tokens", cell.spec)
        if cell.spec not in (0, drafts):
            raise InputError(f"{source}: the patch {patch.id} sets {drafts} draft tokens, and --spec {cell.spec}")
        cell = cell.model_copy(update={"spec": drafts})
    try:
        _check_axes(cell, backend)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    named = cell.model_copy(
        update={
            "model": model,
            "patches": patches,
            "hardware": cell.hardware and portable_name("hardware", cell.hardware, beside),
            "spec_method": cell.spec_method if cell.spec else None,
        }
    )
    _ = load_model(named.model), load_patches(named.patches), load_hardware(named.hardware)
    return named.model_copy(update={"build": build}) if build else named  # a deployment's build is only a label


def with_its_recipe(model: str, build: str | None) -> str:
    """A recipe becomes the profile that this build's own source gives. Any other model stays as it is."""
    if not model.startswith(RECIPE):
        return model
    return profile_file(recipe_document(model, recipes_root(build and resolve_build(build))))


def _check_axes(cell: Cell, backend: Backend) -> None:
    for other in BACKENDS.values():
        if other is not backend and other.own_axes and getattr(cell, other.own_axes[0]):
            raise InputError(f"{other.own_axes[0]} goes with the {other.name} backend, not with {backend.name}")
    backend.check(cell)
    if cell.spec_method and backend.spec_methods and cell.spec_method not in backend.spec_methods:
        raise InputError(f"spec_method: the {backend.name} backend drafts with {' or '.join(backend.spec_methods)}")


def describe(cell: Cell, port: int = DEFAULT_PORT) -> str:
    """The shell commands that would start the cell's server. Words in angle brackets stand for cached folders."""
    try:
        lines = backend_of(cell).dry_run(cell, port)
    except UnsupportedError as error:
        lines = [comment(f"Unsupported: {error}")]
    return "\n".join([comment(cell.label), *lines])


def cell_fingerprint(cell: Cell) -> str:
    """Changes with the content of the build, patches, profile or hardware profile. Installs nothing."""
    profile = load_model(cell.model)
    parts: list[Any] = [
        backend_of(cell).starts_server and cell.build and source_fingerprint(cell.build),
        profile.model_dump(exclude={"title": True, "chat_template": True, "stand_in": {"chat_template"}}),
        profile.template_text(),
        _checkpoint_state(profile),
        cell.hardware and load_hardware(cell.hardware).model_dump(exclude={"title"}),
    ]
    for patch in load_patches(cell.patches):
        parts += [patch.options, [(each.versions, read_text(Path(each.diff))) for each in patch.variants]]
    return digest(parts)


def _checkpoint_state(profile: ModelProfile) -> object:
    """A folder's tokenizer and template can be edited, and a derived spelling with them."""
    is_local = profile.tokenizer and Path(profile.tokenizer).is_absolute()
    return (checkpoint := profile.checkpoint() if is_local else None) and checkpoint.model_dump(exclude={"folder"})
