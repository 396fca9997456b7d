"""A model's real weights: which they are, and fetching them for the cpu backend."""

from pathlib import Path

from evalkit.errors import InputError
from evalkit.servers.cell import Cell
from evalkit.servers.model_folder import fetch_repository

_FILES = ["*.json", "*.safetensors", "*.txt", "*.model", "*.jinja"]


def weights_of(cell: Cell) -> str:
    profile = cell.profile
    if not profile.weights:
        raise InputError(f"model {profile.id}: the {cell.backend} backend needs `weights`; try --model smollm2")
    return profile.weights


def fetch_weights(name: str) -> Path:
    return fetch_repository(name, _FILES)
