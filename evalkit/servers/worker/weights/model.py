"""A transformers model that advances many sequences in one pass, each with its own KV cache.

The new tokens of all sequences are packed into one row, so the weights are read once and nothing is padded.
Only attention has to tell the sequences apart, and transformers lets us supply that function.
"""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import torch
from transformers import AttentionInterface, AutoModelForCausalLM

_ATTENTION = "evalkit_packed"
_SPARE_TOKENS = 128
_SHORTEST_KEPT = 16
_KEPT_TOKENS = 4096  # of finished requests, beside the last one's


def shared_length(first: list[int], second: list[int]) -> int:
    shortest = min(len(first), len(second))
    if first[:shortest] == second[:shortest]:
        return shortest
    return next(index for index in range(shortest) if first[index] != second[index])


@dataclass
class Cache:
    """Keys and values for `tokens`. By layer: a pair of tensors of shape (1, heads, capacity, head size)."""

    tokens: list[int] = field(default_factory=list)
    layers: dict[int, list[torch.Tensor]] = field(default_factory=dict)

    def prefix(self, length: int) -> "Cache":
        layers = {layer: [each[:, :, :length].clone() for each in pair] for layer, pair in self.layers.items()}
        return Cache(self.tokens[:length], layers)

    def extend(self, layer: int, start: int, *fresh: torch.Tensor) -> list[torch.Tensor]:
        """Stores keys and values from position `start` on, and returns all up to their end."""
        end = start + fresh[0].shape[2]
        pair = self.layers.get(layer) or [each[:, :, :0] for each in fresh]
        if (missing := end - pair[0].shape[2]) > 0:
            room = (0, 0, 0, missing + _SPARE_TOKENS)
            pair = self.layers[layer] = [torch.nn.functional.pad(each, room) for each in pair]
        for stored, new in zip(pair, fresh, strict=True):
            stored[:, :, start:end] = new
        return [each[:, :, :end] for each in pair]


class Caches:
    """Each request's cache. A new one starts from a finished request's, since every case is sent twice."""

    def __init__(self) -> None:
        self._running: dict[str, Cache] = {}
        self._finished: list[Cache] = []

    def of(self, request_id: str, tokens: list[int]) -> Cache:
        if request_id not in self._running:
            best = max(self._finished, key=lambda cache: shared_length(cache.tokens, tokens), default=Cache())
            self._running[request_id] = best.prefix(shared_length(best.tokens, tokens))
        return self._running[request_id]

    def release(self, request_id: str) -> None:
        cache = self._running.pop(request_id, None)
        if cache and len(cache.tokens) >= _SHORTEST_KEPT:
            self._finished.append(cache)
            while sum(len(each.tokens) + _SPARE_TOKENS for each in self._finished[:-1]) > _KEPT_TOKENS:
                del self._finished[0]


class Query(NamedTuple):
    cache: Cache
    tokens: list[int]  # the whole sequence; what the cache holds of it is not computed again
    rows: int = 1  # logits are wanted after each of the last so many tokens


class _Span(NamedTuple):
    cache: Cache
    start: int
    length: int


class Model:
    def __init__(self, path: str) -> None:
        self._model = AutoModelForCausalLM.from_pretrained(path, dtype=torch.float32).eval()
        self._spans: list[_Span] = []
        config = self._model.config.get_text_config()
        self.context: int = config.max_position_embeddings
        probe = [token % config.vocab_size for token in range(100, 108)]
        with torch.inference_mode():
            expected = self._model(torch.tensor([probe])).logits[0, -1]
        name = f"{_ATTENTION}_{id(self)}"
        AttentionInterface.register(name, self._attend)
        self._model.set_attn_implementation(name)
        self._check(probe, expected)

    def _check(self, probe: list[int], expected: torch.Tensor) -> None:
        """A model with state outside attention, such as a recurrent layer, would run and be silently wrong."""
        cache = Cache()
        self.logits([Query(cache, probe[:-1])])
        found = self.logits([Query(Cache(), probe[::-1]), Query(cache, probe)])[1][0]
        if not torch.allclose(found.log_softmax(-1), expected.log_softmax(-1), atol=5e-3):
            kind = self._model.config.model_type
            raise ValueError(f"the cpu backend cannot batch {kind} models: it needs plain attention in every layer")

    def logits(self, queries: list[Query]) -> list[torch.Tensor]:
        """For each query, a tensor of shape (rows, vocabulary)."""
        if not queries:
            return []
        tokens: list[int] = []
        positions: list[int] = []
        kept: list[int] = []
        self._spans = []
        for query in queries:
            start = min(shared_length(query.cache.tokens, query.tokens), len(query.tokens) - query.rows)
            self._spans.append(_Span(query.cache, start, len(query.tokens) - start))
            tokens += query.tokens[start:]
            positions += range(start, len(query.tokens))
            kept += range(len(tokens) - query.rows, len(tokens))
            query.cache.tokens = list(query.tokens)
        with torch.inference_mode():
            logits = self._model(
                input_ids=torch.tensor([tokens]),
                position_ids=torch.tensor([positions]),
                logits_to_keep=torch.tensor(kept),
                use_cache=False,
            ).logits[0]
        return list(logits.split([query.rows for query in queries]))

    def _attend(
        self, module: Any, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, *_: Any, **settings: Any
    ) -> tuple[torch.Tensor, None]:
        lengths = [span.length for span in self._spans]
        pieces = (each.split(lengths, dim=2) for each in (query, key, value))
        outputs = []
        for span, own_query, own_key, own_value in zip(self._spans, *pieces, strict=True):
            keys, values = span.cache.extend(module.layer_idx, span.start, own_key, own_value)
            visible = _visible(span, settings.get("sliding_window"))
            outputs.append(
                torch.nn.functional.scaled_dot_product_attention(
                    own_query,
                    keys,
                    values,
                    attn_mask=visible,
                    is_causal=visible is None and span.length > 1,
                    scale=settings.get("scaling"),
                    enable_gqa=True,
                )
            )
        return torch.cat(outputs, dim=2).transpose(1, 2).contiguous(), None


def _visible(span: _Span, window: int | None) -> torch.Tensor | None:
    """Which positions each new token sees; None where torch's own causal rule says the same."""
    end = span.start + span.length
    window = window or end
    if window >= end and (span.start == 0 or span.length == 1):
        return None
    distance = torch.arange(span.start, end)[:, None] - torch.arange(end)
    return (distance >= 0) & (distance < window)
