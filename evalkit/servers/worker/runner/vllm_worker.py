"""vLLM's own GPU worker and V2 model runner on a CPU, with their kernels under Triton's interpreter."""

import contextlib
import faulthandler
import importlib.util
import re
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..vllm_grammars import keep_trials_apart

importlib.import_module("vllm.v1.worker.cpu.shm")  # vLLM's own stand-ins for CUDA streams, which must come first

import torch  # noqa: E402
from vllm.config import set_current_vllm_config  # noqa: E402
from vllm.v1.worker import gpu_worker, workspace  # noqa: E402
from vllm.v1.worker.gpu import model_runner  # noqa: E402

from ..performance import Performance  # noqa: E402
from ..settings import FAULT_FILE, state_file  # noqa: E402
from ..stepping import Mask, Request, Step  # noqa: E402
from ..vllm_internals import admit, masks_by_request, skip_warm_up  # noqa: E402
from ..vocabulary import Vocabulary  # noqa: E402
from .interpreter import prepare_interpreter  # noqa: E402

_CACHE_BYTES = 16 * 2**20  # a million tokens
_LOGIC_ERRORS = (AssertionError, LookupError, ValueError)
_ABOUT_A_DEVICE = re.compile(r"cuda|accelerator|device|triton|pin", re.IGNORECASE)


class _Speculator:
    """For releases whose V2 runner has only speculators with a model of their own."""

    draft_logits, supports_mm_inputs, model = None, False, torch.nn.Module()

    def __init__(self, *arguments: Any) -> None: ...
    def load_model(self, *arguments: Any) -> None: ...
    def set_attn(self, *arguments: Any) -> None: ...
    def init_cudagraph_manager(self, *arguments: Any) -> None: ...


class Runner(model_runner.GPUModelRunner):
    """Tells the model whose rows it is given, and watches what is sampled."""

    def load_model(self, *arguments: Any, **keywords: Any) -> None:
        super().load_model(*arguments, **keywords)
        self._vocabulary = Vocabulary.load(self.model_config.tokenizer)
        self._performances: dict[str, Performance] = {}
        if self.speculator is not None:
            self.speculator.propose = self._propose

    def add_requests(self, scheduled: Any) -> None:
        for request_id in scheduled.finished_req_ids:
            self._performances.pop(request_id, None)
        for new in scheduled.scheduled_new_reqs:
            if performance := self._performances.get(new.req_id):
                performance.resume(len(new.prefill_token_ids) - len(performance.request.prompt))
                continue
            request = admit(new, self.vllm_config, self._vocabulary)
            thinking = self._thinking(request)
            self._performances[new.req_id] = Performance(request, self._vocabulary, thinking.get("end", []))
            facts = {"cached_tokens": new.num_computed_tokens, "logprobs_mode": self.model_config.logprobs_mode}
            request.trace({"engine": facts | ({"thinking": thinking} if thinking else {})})
        super().add_requests(scheduled)

    def _thinking(self, request: Request) -> dict[str, Any]:
        """For a request with a thinking budget: the markers, and how many tokens of reasoning its prompt ends with."""
        config = getattr(self.vllm_config, "reasoning_config", None)
        if getattr(request.sampling, "thinking_token_budget", None) is None or not config:
            return {}
        start, end = config.reasoning_start_token_ids or [], config.reasoning_end_token_ids or []
        natural_end = getattr(config, "natural_reasoning_end_token_ids", None) or end
        opened, closed = (_after_last(marker, request.prompt) for marker in (start, natural_end))
        in_prompt = len(request.prompt) - opened if opened > closed else None
        markers = {"start": start, "end": end, "natural_end": natural_end}
        return markers | {"end_text": self._vocabulary.decode(end), "in_prompt": in_prompt} if end else {}

    def prepare_inputs(self, *arguments: Any, **keywords: Any) -> Any:
        batch = super().prepare_inputs(*arguments, **keywords)
        self.model.batch = [self._performances[request_id] for request_id in batch.req_ids]
        return batch

    def sample(self, hidden_states: Any, batch: Any, grammar: Any) -> Any:
        output, counts, rejected = super().sample(hidden_states, batch, grammar)
        fed, starts = batch.input_ids[batch.logits_indices].tolist(), batch.cu_num_logits.tolist()
        drafts = {id_: fed[starts[place] + 1 : starts[place + 1]] for place, id_ in enumerate(batch.req_ids)}
        masks = masks_by_request(grammar, {id_: len(own) for id_, own in drafts.items()}, self.vllm_config)
        for place, performance in enumerate(self.model.batch):
            request = performance.request
            if not (sampled := output.sampled_token_ids[place, : counts[place]].tolist()):
                request.trace({"split": True})
                continue
            step = Step(request, drafts[request.id], masks.get(request.id) or [Mask()] * len(sampled))
            if (slot := performance.witness(step, sampled, neighbours=len(batch.req_ids) - 1)) is not None:
                # Any other token would be filler, which looks like a runaway. The trial is inconclusive by now.
                output.sampled_token_ids[place, slot : len(sampled)] = request.end_token
        return output, counts, rejected

    def _propose(self, batch: Any, *arguments: Any, **keywords: Any) -> Any:
        return torch.tensor([performance.draft(self.num_speculative_steps) for performance in self.model.batch])


def _after_last(marker: list[int], tokens: list[int]) -> int:
    return next((end for end in range(len(tokens), 0, -1) if tokens[end - len(marker) : end] == marker), 0)


@contextlib.contextmanager
def _owning_what_a_gpu_would_not_do() -> Iterator[None]:
    """An exception here kills the engine. vLLM is blamed only for a check or a lookup in its own Python."""
    try:
        yield
    except Exception as error:
        files = [Path(frame.filename) for frame in traceback.extract_tb(error.__traceback__)]
        is_vllms = "vllm" in files[-1].parts and not any("triton" in file.parts for file in files)
        if not (is_vllms and isinstance(error, _LOGIC_ERRORS) and not _ABOUT_A_DEVICE.search(str(error))):
            state_file(FAULT_FILE).write_text(traceback.format_exc())
        raise


def _complete_older_stand_ins() -> None:
    """Older releases still ask for pinned memory and streams. Here the device's memory is the host's."""
    torch.Tensor.record_stream = lambda *arguments: None
    vars(importlib.import_module("vllm.v1.worker.cpu.buffer_utils"))["is_uva_available"] = lambda: True
    tensor = torch.tensor
    torch.tensor = lambda *arguments, pin_memory=False, **keywords: tensor(*arguments, **keywords)


class Worker(gpu_worker.Worker):
    def init_device(self) -> None:
        torch.set_num_threads(1)
        prepare_interpreter()
        # The interpreter follows pointers unchecked, so a crash with no exception is no proof of vLLM's fault.
        faulthandler.enable(state_file(FAULT_FILE).open("a"), all_threads=False)
        self.device = torch.device("cpu")
        config = self.vllm_config
        _complete_older_stand_ins()
        gpu_worker.init_worker_distributed_environment(
            config, self.rank, self.distributed_init_method, self.local_rank, "gloo"
        )
        gpu_worker.set_random_seed(self.model_config.seed)
        workspace.init_workspace_manager(self.device)
        if not importlib.util.find_spec("vllm.v1.worker.gpu.spec_decode.ngram"):
            model_runner.init_speculator = _Speculator
        self.model_runner = Runner(config, self.device)

    def load_model(self, **keywords: Any) -> None:
        keep_trials_apart()
        with set_current_vllm_config(self.vllm_config):
            self.model_runner.load_model()

    def _maybe_get_memory_pool_context(self, tag: str) -> Any:
        return contextlib.nullcontext()

    def determine_available_memory(self) -> int:
        return _CACHE_BYTES

    def compile_or_warm_up_model(self) -> Any:
        return skip_warm_up(self.vllm_config)

    def execute_model(self, scheduler_output: Any) -> Any:
        with _owning_what_a_gpu_would_not_do():
            return super().execute_model(scheduler_output)

    def sample_tokens(self, grammar_output: Any) -> Any:
        with _owning_what_a_gpu_would_not_do():
            return super().sample_tokens(grammar_output)
