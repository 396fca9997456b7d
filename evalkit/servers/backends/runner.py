"""The runner backend: vLLM's own GPU worker, model runner and sampler on a CPU, with a script for logits."""

import os
from dataclasses import replace
from typing import Any

from packaging.version import Version

from evalkit.core import Cell, UnsupportedError
from evalkit.core.paths import GIB
from evalkit.servers.backends.protocol import Needs
from evalkit.servers.backends.scripted import Scripted
from evalkit.servers.builds.triton import TRITON_VERSION, ensure_triton
from evalkit.servers.serving.launch import Launch, cell_options
from evalkit.servers.worker.settings import RUNNER_VARIABLE

OLDEST = Version("0.23")
_ON_BY_DEFAULT = ("async-scheduling", "enable-prefix-caching", "enable-chunked-prefill")
_UNCHUNKED_CONTEXT = 8192


class Runner(Scripted):
    name, token_source = "runner", "performance.Performance"
    evidence = (
        "An official vLLM server ran on a CPU with its own model runner, sampler and scheduler, and their kernels "
        "under Triton's interpreter. The logits and drafts came from a fixed script. This shows what the server does "
        "if a model wants that text, not how often one does."
    )
    has_vllms_sampler = True
    followed_flags = (
        "async-scheduling", "prefix-caching", "prefix-caching-hash-algo", "chunked-prefill",
        "long-prefill-token-threshold", "block-size", "num-gpu-blocks-override",
    )  # fmt: skip

    def needs(self, cell: Cell) -> Needs:
        return Needs(1, 3 * GIB)

    @property
    def environment(self) -> dict[str, str]:
        interpreted = {"TRITON_INTERPRET": "1", "VLLM_USE_V2_MODEL_RUNNER": "1", "TORCHDYNAMO_DISABLE": "1"}
        return super().environment | interpreted | {RUNNER_VARIABLE: "1"}

    def engine_options(self, cell: Cell, context: int | str) -> dict[str, Any]:
        # The interpreter walks every padded buffer to its end, so batches are kept small.
        options: dict[str, Any] = {"load-format": "dummy", "dtype": "float32", "max-num-batched-tokens": 1024}
        asked = cell_options(cell)
        # Leaving out the flag of something that is on by default would leave it on.
        options |= {f"no-{name}": True for name in _ON_BY_DEFAULT if asked.get(name) is False}
        if (asked | options).get("no-enable-chunked-prefill"):  # then a batch must hold the longest prompt
            size = cell.options.get("max-model-len", _UNCHUNKED_CONTEXT)
            options |= {"max-model-len": size, "max-num-batched-tokens": size}
        if "block-size" not in asked:  # as on a GPU, where the attention backend chooses it
            options["block-size"] = 16
        if cell.spec:
            # This method needs no draft model, and vLLM allows it beside async scheduling.
            options["speculative-config"] = {"method": "ngram_gpu", "num_speculative_tokens": cell.spec}
        return options | {"max-num-seqs": 16}

    def launch(self, cell: Cell) -> Launch:
        launch = super().launch(cell)
        assert launch.build
        if Version(launch.build.version).release < OLDEST.release:
            raise UnsupportedError(f"the runner backend needs vLLM {OLDEST} or later")
        path = os.pathsep.join([launch.environment["PYTHONPATH"], str(ensure_triton(launch.build))])
        versions = launch.provenance["versions"] | {"triton": TRITON_VERSION}
        return replace(
            launch,
            environment=launch.environment | {"PYTHONPATH": path},
            provenance=launch.provenance | {"versions": versions},
        )


BACKEND = Runner()
