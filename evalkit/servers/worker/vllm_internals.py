"""The worker that stands in for vLLM's, and the hooks in its API server, for every release from 0.17 on.

vLLM imports this module while it is still choosing a platform, when little else of it can be
imported. So all but the platform's base class is imported late.
"""

import contextlib
import dataclasses
import functools
import importlib
import os
import re
import traceback
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar, cast

import torch
from vllm.platforms import interface

from .costs import count_share
from .deltas import Pacer, delta_sizes
from .settings import (
    BACKEND_VARIABLE,
    ENGINE_FILE,
    FAULT_FILE,
    REQUEST_KEY,
    RUST_KEY,
    add_to_trace,
    append_record,
    instructions,
    settings,
    state_file,
)
from .stepping import Mask, Request, Step, TokenSource
from .vllm_engine_deltas import pace_in_engine
from .vllm_grammars import keep_trials_apart
from .vocabulary import Vocabulary

# Most of a server's start-up is importing these files. They are patterns, since releases move them about.
_PRELOADED = (
    "entrypoints/cli/*.py",
    "entrypoints/cli/benchmark/main.py",
    "entrypoints/**/api_router.py",
    "entrypoints/serve/instrumentator/*.py",
    "model_executor/layers/quantization/online/base.py",
    "parser/engine/registered_adapters.py",
    "renderers/hf.py",
    "v1/engine/core.py",
    "v1/engine/async_llm.py",
    "v1/core/sched/scheduler.py",
    "v1/worker/worker_base.py",
)

MethodT = TypeVar("MethodT", bound=Callable[..., Any])


def preload() -> None:
    """For the fork server: imports what every server needs."""
    import vllm.platforms

    _ = vllm.platforms.current_platform  # chosen first, as in a plain start

    package = Path(vllm.__file__).parent
    files = (file.relative_to(package.parent) for pattern in _PRELOADED for file in sorted(package.glob(pattern)))
    names = [".".join(file.with_suffix("").parts) for file in files if file.stem != "__init__"]
    for name in [*names, "uvicorn", "pydantic.v1", "transformers.models.auto.processing_auto"]:
        with contextlib.suppress(Exception):  # if the server needs it, it meets the fault itself, and logs it
            importlib.import_module(name)


def run_program() -> None:
    """What the `vllm` executable does."""
    from vllm.entrypoints.cli.main import main

    main()


class Platform(interface.Platform):
    _enum = interface.PlatformEnum.OOT
    device_name = "cpu"
    device_type = "cpu"
    dispatch_key = "CPU"
    dist_backend = "gloo"

    @classmethod
    def check_and_update_config(cls, vllm_config: Any) -> None:
        vllm_config.parallel_config.worker_cls = f"{__name__}.Worker"
        vllm_config.scheduler_config.async_scheduling = False
        vllm_config.cache_config.enable_prefix_caching = False
        vllm_config.cache_config.block_size = vllm_config.cache_config.block_size or 16

    @classmethod
    def import_kernels(cls) -> None:
        """The wheel's kernels need CUDA, and no layer of vLLM's ever runs."""

    @classmethod
    def update_block_size_for_backend(cls, vllm_config: Any) -> None:
        """There is no attention backend."""

    @classmethod
    def get_device_name(cls, device_id: int = 0) -> str:
        return "cpu"

    @classmethod
    def is_pin_memory_available(cls) -> bool:
        return False


class _Architecture(torch.nn.Module):
    """Has the methods by which vLLM knows a text generator. It is never built.

    With a real architecture, vLLM would import its layers in a further process just to look at them.
    """

    def __init__(self, vllm_config: Any, prefix: str = "") -> None: ...
    def embed_input_ids(self, input_ids: Any) -> None: ...
    def forward(self, input_ids: Any, positions: Any) -> None: ...
    def compute_logits(self, hidden_states: Any) -> None: ...


def register_model(architecture: type = _Architecture) -> None:
    from vllm import ModelRegistry

    ModelRegistry.register_model("EvalkitForCausalLM", architecture)


def owns_its_faults(method: MethodT) -> MethodT:
    """An exception here kills the engine. The file tells evalkit that vLLM is not to blame."""

    @functools.wraps(method)
    def guarded(*arguments: Any, **keywords: Any) -> Any:
        try:
            return method(*arguments, **keywords)
        except Exception:
            state_file(FAULT_FILE).write_text(traceback.format_exc())
            raise

    return cast(MethodT, guarded)


def _nothing(*arguments: Any, **keywords: Any) -> None:
    return None


class _WorkerMethods:
    vllm_config: Any

    init_device = initialize_cache = initialize_from_config = reset_encoder_cache = _nothing

    @owns_its_faults
    def load_model(self, **keywords: Any) -> None:
        keep_trials_apart()
        self._vocabulary = vocabulary = Vocabulary.load(self.vllm_config.model_config.tokenizer)
        self._requests: dict[str, Request] = {}
        self._stepped: list[Request] = []
        module, _, source = os.environ[BACKEND_VARIABLE].rpartition(".")
        self._source: TokenSource = getattr(importlib.import_module(f".{module}", __package__), source)(vocabulary)
        count_share(self, ["execute_model", "sample_tokens", "take_draft_token_ids"])

    def get_kv_cache_spec(self) -> dict[str, Any]:
        """Declaring no cache avoids the classes that change most between releases."""
        return {}

    get_kv_cache_layer_configs = get_kv_cache_spec  # its name from 0.35

    def get_supported_kv_cache_layouts(self) -> list[str]:
        from vllm.v1.attention.backends.utils import get_supported_kv_cache_layouts

        return [layout.name for layout in get_supported_kv_cache_layouts([])]

    def get_supported_tasks(self) -> tuple[str, ...]:
        return ("generate",)

    def compile_or_warm_up_model(self) -> Any:
        return skip_warm_up(self.vllm_config)

    @owns_its_faults
    def execute_model(self, scheduled: Any) -> Any:
        for request_id in scheduled.finished_req_ids:
            self._requests.pop(request_id, None)
            self._source.forget(request_id)
        for new in scheduled.scheduled_new_reqs:
            if new.req_id not in self._requests:
                self._requests[new.req_id] = admit(new, self.vllm_config, self._vocabulary)
        self._scheduled = scheduled
        self._stepped = [self._requests[request_id] for request_id in scheduled.num_scheduled_tokens]
        return None if self._stepped else _runner_output([], [])  # None asks for `sample_tokens`

    @owns_its_faults
    def sample_tokens(self, grammar: Any) -> Any:
        drafts = self._scheduled.scheduled_spec_decode_tokens
        masks = masks_by_request(grammar, {id_: len(own) for id_, own in drafts.items()}, self.vllm_config)
        steps = []
        for request in self._stepped:
            own_drafts = drafts.get(request.id, [])
            steps.append(Step(request, own_drafts, masks.get(request.id) or [Mask()] * (len(own_drafts) + 1)))
        return _runner_output([request.id for request in self._stepped], self._source.step(steps))

    @owns_its_faults
    def take_draft_token_ids(self) -> Any:
        from vllm.v1.outputs import DraftTokenIds

        going_on = [request for request in self._stepped if not request.finished]
        length = self.vllm_config.speculative_config.num_speculative_tokens
        return DraftTokenIds([request.id for request in going_on], self._source.draft(going_on, length))


def skip_warm_up(vllm_config: Any) -> Any:
    """Nothing is compiled. The engine's settings are final by now, so they are noted."""
    from vllm.v1.worker import worker_base

    scheduler = vllm_config.scheduler_config
    in_effect = {
        "async_scheduling": bool(scheduler.async_scheduling),
        "prefix_caching": bool(vllm_config.cache_config.enable_prefix_caching),
        "chunked_prefill": bool(scheduler.enable_chunked_prefill),
        "max_num_batched_tokens": scheduler.max_num_batched_tokens,
        "max_num_seqs": scheduler.max_num_seqs,
    }
    append_record(state_file(ENGINE_FILE), in_effect)
    if settings().get(RUST_KEY):
        pace_in_engine(Vocabulary.load(vllm_config.model_config.tokenizer))
    return SimpleNamespace(language_model=0.0, encoder=0.0) if hasattr(worker_base, "CompilationTimes") else 0.0


def admit(new: Any, vllm_config: Any, vocabulary: Vocabulary) -> Request:
    """A request that the scheduler has sent for the first time. Its trace starts with its prompt."""
    sampling, prompt = new.sampling_params, list(new.prompt_token_ids)
    ends = sorted(sampling.all_stop_token_ids, key=lambda token: (token != vocabulary.end_of_sequence, token))
    # Under `ignore_eos` vLLM drops the end token, but still lists it among the stop tokens.
    end_token = next(token for token in (getattr(sampling, "eos_token_id", None), *ends) if token is not None)
    # The Rust front end asks for that by naming no end token.
    is_endless = sampling.ignore_eos or (settings().get(RUST_KEY) and sampling.eos_token_id is None)
    room = vllm_config.model_config.max_model_len - len(prompt)
    request = Request(
        id=new.req_id,
        prompt=prompt,
        sampling=sampling,
        end_token=end_token,
        stop_tokens=set(sampling.stop_token_ids or []) | (set() if is_endless else {end_token}),
        max_tokens=min(sampling.max_tokens or room, room),
        instructions=instructions(sampling.extra_args),
        choice=_choice_of(new.req_id),
    )
    ids = {"prompt_ids": prompt} if request.instructions.get("prompt_ids") else {}
    request.trace({"prompt": vocabulary.decode(prompt), "prompt_tokens": len(prompt)} | ids)
    return request


def masks_by_request(grammar: Any, draft_counts: dict[str, int], vllm_config: Any) -> dict[str, list[Mask]]:
    """For each request that has a grammar: one mask for each draft, and one more."""
    if grammar is None:
        return {}
    rows, request_ids, start = grammar.grammar_bitmask, grammar.structured_output_request_ids, 0
    speculation = vllm_config.speculative_config
    widest = (speculation.num_speculative_tokens if speculation else 0) + 1
    padded = len(rows) == widest * len(request_ids)  # newer releases give each request room for all drafts
    masks = {}
    for request_id in request_ids:
        count = draft_counts.get(request_id, 0) + 1
        masks[request_id] = [Mask(row) for row in rows[start : start + count]]
        start += widest if padded else count
    return masks


def _choice_of(request_id: str) -> tuple[int, int]:
    """vLLM puts the number of one of `n` before an id, and that of a prompt after it, ahead of a random suffix."""
    prompt, child = (
        re.search(r"\bcmpl-.*-(\d+)-\w{8}$", request_id.replace("_", " ", 1)),
        re.match(r"(\d+)_", request_id),
    )
    return int(prompt[1]) if prompt else 0, int(child[1]) if child else 0


def _runner_output(request_ids: list[str], tokens: list[list[int]]) -> Any:
    from vllm.v1.outputs import ModelRunnerOutput

    values: dict[str, Any] = {"req_ids": request_ids, "sampled_token_ids": tokens}
    if any(field.name == "req_id_to_index" for field in dataclasses.fields(ModelRunnerOutput)):  # until 0.35
        values["req_id_to_index"] = {request_id: index for index, request_id in enumerate(request_ids)}
    return ModelRunnerOutput(**values)


def __getattr__(name: str) -> Any:
    if name != "Worker":
        raise AttributeError(name)
    from vllm.v1.worker.worker_base import WorkerBase

    return type("Worker", (_WorkerMethods, WorkerBase), {})


def pace_deltas(carried_instructions: Callable[[], str | None]) -> None:
    """Puts a pacer between the engine's steps and each request's streaming parser."""
    from vllm.v1.engine.output_processor import OutputProcessor

    add_request = OutputProcessor.add_request

    def add_paced_request(
        self: Any, request: Any, prompt: Any, parent_req: Any = None, request_index: int = 0, queue: Any = None
    ) -> None:
        sampling = request.sampling_params
        if carried := carried_instructions():
            sampling.extra_args = (sampling.extra_args or {}) | {REQUEST_KEY: carried}
        asked = instructions(sampling.extra_args)  # raises here, so bad input never reaches the engine
        if queue is not None and queue.aggregate and request_index == 0:
            sizes = delta_sizes(asked, lambda text: len(self.tokenizer.encode(text, add_special_tokens=False)))
            _pace(queue, sizes, asked.get("trace"))
        add_request(self, request, prompt, parent_req, request_index, queue)

    OutputProcessor.add_request = add_paced_request


def _token_count(output: Any) -> int:
    return sum(len(completion.token_ids) for completion in output.outputs)


def _pace(collector: Any, sizes: list[int], trace: str | None) -> None:
    """vLLM's own collector still does the merging; it is only fed one group at a time."""
    pacer = Pacer(sizes, _token_count)
    put, get, get_nowait = collector.put, collector.get, collector.get_nowait

    def feed() -> None:
        if collector.output is None:
            for output in pacer.take():
                put(output)

    def handed(output: Any) -> Any:
        if output is not None:
            add_to_trace(trace, {"delta": _token_count(output)})
        feed()
        return output

    def paced_put(output: Any) -> None:
        if isinstance(output, Exception):
            put(output)
        else:
            pacer.add(output, last=output.finished)
            feed()

    async def paced_get() -> Any:
        return handed(await get())

    collector.put, collector.get, collector.get_nowait = paced_put, paced_get, lambda: handed(get_nowait())
