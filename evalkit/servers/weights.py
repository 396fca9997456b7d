"""What real weights cost to fetch, asked of the hub before any of them is downloaded."""

import shutil
from pathlib import Path

from evalkit.errors import EvalkitError, InputError
from evalkit.progress import say

GIB = 2**30
WEIGHT_FILES = ["*.json", "*.safetensors", "*.txt", "*.model", "*.jinja"]


def bytes_to_download(name: str, cache: Path) -> int:
    """What `cache` lacks of the weights `name`; 0 for a folder, and where the hub cannot be asked."""
    if Path(name).is_absolute():
        if not Path(name).is_dir():
            raise InputError(f"weights: there is no folder {name}")
        return 0
    from huggingface_hub import HfApi, constants, errors, try_to_load_from_cache

    if constants.HF_HUB_OFFLINE:
        return 0
    try:
        files = HfApi().model_info(name, files_metadata=True, timeout=30).siblings or []
    except (errors.RepositoryNotFoundError, errors.HFValidationError):
        raise InputError(f"weights: Hugging Face has no model {name}, or it needs HF_TOKEN") from None
    except Exception as error:  # the hub's errors share no base with its HTTP client's
        say(f"Note: Hugging Face did not tell the size of {name} ({type(error).__name__}), so the disk is not checked")
        return 0
    # Folders hold the same weights in other formats, which no server fetches.
    wanted = [file for file in files if "/" not in file.rfilename and file.rfilename.endswith(".safetensors")]
    return sum(file.size or 0 for file in wanted if not try_to_load_from_cache(name, file.rfilename, cache))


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
