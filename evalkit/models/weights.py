"""Real weights: where they are kept, and whether there is room for them before any is downloaded."""

import contextlib
import importlib
import os
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

from evalkit.core import EvalkitError, InputError
from evalkit.core.paths import GIB
from evalkit.core.progress import say
from evalkit.models.sources.checkpoint import fetch_repository

WEIGHT_FILES = ["*.json", "*.safetensors", "*.txt", "*.model", "*.jinja"]


@contextlib.contextmanager
def _no_progress_bars() -> Iterator[None]:
    bars = importlib.import_module("huggingface_hub.utils.tqdm")
    with contextlib.ExitStack() as restore:
        if not bars.are_progress_bars_disabled():
            bars.disable_progress_bars()
            restore.callback(bars.enable_progress_bars)
        yield


def fetch_weights(names: list[str]) -> list[Path]:
    """The folder of each, downloaded if there is room for them all."""
    cache = hub_cache({})
    needs = [(name, cache, bytes_to_download(name, cache)) for name in names]
    check_disk(needs)
    with contextlib.nullcontext() if any(size for _, _, size in needs) else _no_progress_bars():
        return [fetch_repository(name, WEIGHT_FILES) for name in names]


def hub_cache(environment: Mapping[str, str]) -> Path:
    """Where a server with this environment keeps weights."""
    return _hub_path(environment, "HF_HUB_CACHE", "hub")


def login_file(environment: Mapping[str, str]) -> Path:
    """Where `hf auth login` keeps its token."""
    return _hub_path(environment, "HF_TOKEN_PATH", "token")


def _hub_path(environment: Mapping[str, str], variable: str, default: str) -> Path:
    merged = {**os.environ, **environment}
    home = merged.get("HF_HOME") or Path(merged.get("XDG_CACHE_HOME") or "~/.cache") / "huggingface"
    return Path(merged.get(variable) or Path(home) / default).expanduser().absolute()


def bytes_to_download(name: str, cache: Path) -> int:
    """What `cache` lacks of the weights `name`; 0 for a folder, and where the hub cannot be asked."""
    if Path(name).is_absolute():
        if not Path(name).is_dir():
            raise InputError(f"weights: there is no folder {name}")
        return 0
    from huggingface_hub import constants, errors, snapshot_download

    if constants.HF_HUB_OFFLINE:
        return 0
    try:
        with _no_progress_bars():
            # Folders hold the same weights in other formats, which no server fetches.
            files = snapshot_download(
                name, allow_patterns="*.safetensors", ignore_patterns="*/*", cache_dir=cache, dry_run=True
            )
    except Exception as error:  # the hub's errors share no base with its HTTP client's
        causes = (error, error.__cause__)
        if any(isinstance(each, errors.RepositoryNotFoundError | errors.HFValidationError) for each in causes):
            raise InputError(f"weights: Hugging Face has no model {name}, or it needs HF_TOKEN") from None
        say(f"Note: Hugging Face did not tell the size of {name} ({type(error).__name__}), so the disk is not checked")
        return 0
    return sum(file.file_size or 0 for file in files if file.will_download)


def check_disk(needs: list[tuple[str, Path, int]]) -> None:
    """Each need is a description, a folder and bytes. Those on one file system add up."""
    by_device: dict[int, list[tuple[str, Path, int]]] = {}
    for what, folder, size in needs:
        existing = next(each for each in (folder, *folder.parents) if each.exists())
        if size:
            by_device.setdefault(existing.stat().st_dev, []).append((what, existing, size))
    for shared in by_device.values():
        folder = shared[0][1]
        if (free := shutil.disk_usage(folder).free) < sum(size for _, _, size in shared):
            wanted = " and ".join(f"{size / GIB:,.1f} GiB for {what}" for what, _, size in shared)
            raise EvalkitError(
                f"too little disk: {folder} has {free / GIB:,.1f} GiB free, against {wanted}; "
                "HF_HOME moves the weights, and EVALKIT_CACHE the builds"
            )
