"""The flags and variables of `vllm serve` that say where and how fast a model runs, which a CPU cannot follow."""

import re

_PATTERNS = (
    # Several devices
    r"(?:tensor|pipeline|data|decode-context|prefill-context|expert)-parallel(?:-.*)?",
    r"nnodes|node-rank|master-(?:addr|port)|distributed-.*|ray-.*|device(?:-ids)?|numa-.*|worker(?:-extension)?-cls",
    r"eplb(?:-config)?|elastic-ep|dbo(?:-.*)?|all2all-backend|custom-all-reduce|expert-placement-strategy|[dp]?cp-.*",
    r"max-parallel-loading-workers|ep-weight-filter|nccl-.*",
    # Memory and caches
    r"gpu-memory-utilization|swap-space|(?:cpu-)?offload-.*|block-size|num-gpu-blocks-override|sleep-mode",
    r"kv-.*|ec-.*|calculate-kv-scales|prefix-caching(?:-hash-algo)?|hybrid-kv-cache-manager|mamba-.*",
    # Weights and kernels
    r"quantization(?:-config)?|load-format|config-format|safetensors-.*|model-loader-extra-config|model-impl",
    r"compilation-config|optimization-level|performance-mode|(?:max-)?cuda-?graph-.*|max-seq-len-to-capture",
    r"(?:attention|kernel|profiler|additional)-config|(?:attention|moe|linear|gdn-prefill)-backend|flashinfer-.*",
    r"cascade-attn|sliding-window|rope-.*|hf-config-path|(?:code-)?revision|dtype",
    # Scheduling that needs a KV cache
    r"chunked-prefill|async-scheduling|(?:max-)?(?:num-|long-)partial-prefills|long-prefill-token-threshold",
    r"num-scheduler-steps",
    # Layers that the worker does not have
    r"lora(?:-.*)?|max-(?:cpu-)?loras?(?:-rank)?|fully-sharded-loras",
    r"(?:limit-|skip-)?mm-.*|language-model-only|allowed-local-media-path|media-io-kwargs|video-.*",
)
_HARDWARE = re.compile(rf"(?:no-)?(?:enable-|disable-)?(?:{'|'.join(_PATTERNS)})")


def concerns_hardware(option: str, followed: tuple[str, ...] = ()) -> bool:
    return bool(_HARDWARE.fullmatch(option)) and option.removeprefix("no-").removeprefix("enable-") not in followed


_VARIABLES = re.compile(
    r"VLLM_\w*(?:ROCM|CUDA|CUBIN|NCCL|FLASHINFER|FLASH_ATTN|ATTENTION|GEMM|MOE|DEEPEP|TRITON|MARLIN|HUMMING|KERNEL|FP[48]"
    r"|ALLREDUCE|ALL2ALL|SYMM_MEM|COMPILE|INDUCTOR|AOT|MOONCAKE|NIXL|MORI|P2P|RAY_|XLA|XPU|TPU|GPU|CPU_|MLA_|KV_|OFFLOAD"
    r"|LORA|_[DPE]C?P_|NIC_|MULTIPROC|TARGET_DEVICE|MODEL_RUNNER|BATCH_INVARIANT|SHARD|EXPERT)\w*|VLLM_(?:[DPE]P_|USE_V1)\w*"
)


def variable_concerns_hardware(name: str) -> bool:
    return bool(_VARIABLES.fullmatch(name))
