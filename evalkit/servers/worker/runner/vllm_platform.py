"""The runner backend's platform. vLLM imports this while it is still choosing one, so the rest is imported late."""

from typing import Any

from .. import vllm_internals

_WORKER_MODULE = f"{__package__}.vllm_worker"


class Platform(vllm_internals.Platform):
    @classmethod
    def check_and_update_config(cls, vllm_config: Any) -> None:
        vllm_config.parallel_config.worker_cls = f"{_WORKER_MODULE}.Worker"
        vllm_config.cache_config.block_size = vllm_config.cache_config.block_size or 16

    @classmethod
    def get_attn_backend_cls(cls, *arguments: Any, **keywords: Any) -> str:
        return f"{__package__}.vllm_model.Backend"

    @classmethod
    def get_current_memory_usage(cls, device: Any = None) -> float:
        return 0.0

    @classmethod
    def num_compute_units(cls, device_id: int = 0) -> int:
        return 1

    @classmethod
    def manual_seed_all(cls, seed: int) -> None:
        """There is no device with a generator of its own."""


def register_model() -> None:
    from .vllm_model import ScriptedModel

    vllm_internals.register_model(ScriptedModel)
    _allow_the_drafter()


def _allow_the_drafter() -> None:
    """Before 0.32 the V2 runner has no drafter without a model, and refuses the method that evalkit's goes by."""
    from vllm.config import VllmConfig

    if lacking := getattr(VllmConfig, "_get_v2_model_runner_unsupported_features", None):
        VllmConfig._get_v2_model_runner_unsupported_features = lambda config: [
            feature for feature in lacking(config) if "ngram" not in feature
        ]
