"""The model inside vLLM's own runner. Its KV cache holds token ids, and its logits come from a script.

It reads its context back through vLLM's block tables. So a wrong token, position, slot or block derails the script,
as it would derail a model.
"""

from typing import Any

import torch
from vllm.forward_context import get_forward_context
from vllm.model_executor.layers.attention import Attention
from vllm.v1.attention.backend import AttentionBackend, AttentionImpl, AttentionMetadataBuilder

from ..performance import Performance

_HEAD_SIZE = 2


class _Builder(AttentionMetadataBuilder):
    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)

    def build(self, common_prefix_len: int, common_attn_metadata: Any, **keywords: Any) -> Any:
        return common_attn_metadata


class _Idle(AttentionImpl):
    def __init__(self, *arguments: Any, **keywords: Any) -> None: ...
    def forward(self, *arguments: Any, **keywords: Any) -> None: ...


class Backend(AttentionBackend):
    """Computes nothing. One layer of it makes vLLM manage blocks."""

    @staticmethod
    def get_name() -> str:
        return "CUSTOM"

    @staticmethod
    def get_impl_cls() -> type:
        return _Idle

    @staticmethod
    def get_builder_cls() -> type:
        return _Builder

    @staticmethod
    def get_kv_cache_shape(num_blocks: int, block_size: int, *arguments: Any, **keywords: Any) -> tuple[int, ...]:
        """Older releases ask for the shape that newer ones always use."""
        return num_blocks, 1, block_size, 2 * _HEAD_SIZE


class ScriptedModel(torch.nn.Module):
    def __init__(self, vllm_config: Any, prefix: str = "") -> None:
        super().__init__()
        self.attn = Attention(1, _HEAD_SIZE, 1.0, cache_config=vllm_config.cache_config, prefix="layers.0.attn")
        self._vocabulary_size = vllm_config.model_config.get_vocab_size()
        self.batch: list[Performance] = []  # in the runner's order
        self._contexts: list[Any] = []

    def embed_input_ids(self, input_ids: Any) -> None:
        """vLLM knows a text generator by its methods."""

    def forward(self, input_ids: Any, positions: Any, **unused: Any) -> Any:
        """A token's hidden state is its request's place in the batch, and its position."""
        metadata = get_forward_context().attn_metadata[self.attn.layer_name]
        held = self.attn.kv_cache
        cache = (held[0] if isinstance(held, list) else held)[:, 0, :, 0].numpy()  # blocks by slots
        starts = metadata.query_start_loc.tolist()
        slots = metadata.slot_mapping[: starts[len(self.batch)]].numpy()
        kept = slots >= 0
        cache[divmod(slots[kept], cache.shape[1])] = input_ids[: len(slots)].numpy()[kept]
        hidden = torch.zeros(len(input_ids), 2, dtype=torch.int64)
        hidden[:, 1] = positions
        self._contexts = []
        for place in range(len(self.batch)):
            hidden[starts[place] : starts[place + 1], 0] = place
            size = int(positions[starts[place + 1] - 1]) + 1
            blocks = metadata.block_table_tensor[place, : -(-size // cache.shape[1])].numpy()
            self._contexts.append(cache[blocks].reshape(-1)[:size].astype(int))
        return hidden

    def compute_logits(self, hidden_states: Any) -> Any:
        logits = torch.empty(len(hidden_states), self._vocabulary_size)
        wanted: dict[int, list[tuple[int, int]]] = {}
        for row, (place, position) in enumerate(hidden_states.tolist()):
            wanted.setdefault(place, []).append((row, position))
        for place, rows in wanted.items():
            first, last = min(position for _, position in rows), max(position for _, position in rows)
            rankings = self.batch[place].rankings(self._contexts[place][: last + 1], last + 1 - first)
            for row, position in rows:
                ranked, floor = rankings[position - first]
                logits[row] = floor
                logits[row, list(ranked)] = torch.tensor(list(ranked.values()))
        return logits
