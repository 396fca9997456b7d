"""Picks one token from real logits, under vLLM's mask and the request's sampling parameters."""

import math
import random

import numpy
import torch

from ..stepping import Choice, Mask, Request


def choose(logits: torch.Tensor, request: Request, mask: Mask, seed: int) -> Choice:
    """`wanted` is what the same draw would have given with no grammar."""
    scores = _adjusted(logits.clone(), request)
    noise = _noise(seed, len(request.output), len(scores)) if request.sampling.temperature else None
    wanted = _draw(scores, request, noise)
    if mask.active:
        scores = scores.masked_fill(~_allowed(mask, len(scores)), -math.inf)
    if scores.max() == -math.inf:
        return Choice(wanted, request.end_token, stuck=True)
    return Choice(wanted, _draw(scores, request, noise) if mask.active else wanted)


def _allowed(mask: Mask, size: int) -> torch.Tensor:
    words = numpy.ascontiguousarray(mask.row, dtype="<i4")
    return torch.from_numpy(numpy.unpackbits(words.view(numpy.uint8), count=size, bitorder="little")).bool()


def _adjusted(scores: torch.Tensor, request: Request) -> torch.Tensor:
    """What applies to greedy decoding too, in the order of vLLM's sampler."""
    sampling, output = request.sampling, request.output
    if sampling.allowed_token_ids:
        scores[~torch.isin(torch.arange(len(scores)), torch.tensor(sampling.allowed_token_ids))] = -math.inf
    for *lead, last in sampling.bad_words_token_ids or []:
        if not lead or output[-len(lead) :] == lead:
            scores[last] = -math.inf
    if len(output) < sampling.min_tokens:
        scores[list(sampling.all_stop_token_ids)] = -math.inf
    for token, bias in (sampling.logit_bias or {}).items():
        scores[token] += bias
    if (penalty := sampling.repetition_penalty) != 1:
        seen = list({*request.prompt, *output})
        scores[seen] = torch.where(scores[seen] > 0, scores[seen] / penalty, scores[seen] * penalty)
    if output and (sampling.frequency_penalty or sampling.presence_penalty):
        tokens, counts = torch.tensor(output).unique(return_counts=True)
        scores[tokens] -= sampling.frequency_penalty * counts + sampling.presence_penalty
    return scores


def _noise(seed: int, position: int, size: int) -> torch.Tensor:
    """Depends on the seed and position alone, so neither the batch nor speculation changes what is drawn."""
    generator = torch.Generator().manual_seed(random.Random(f"{seed}/{position}").getrandbits(63))
    return -(-torch.rand(size, generator=generator).clamp_(min=1e-20).log()).log()


def _draw(scores: torch.Tensor, request: Request, noise: torch.Tensor | None) -> int:
    """The largest score plus Gumbel noise is a sample from the scores' softmax."""
    if noise is None:
        return int(scores.argmax())
    sampling = request.sampling
    scores = scores / sampling.temperature
    if sampling.min_p:
        scores = scores.masked_fill(scores < scores.max() + math.log(sampling.min_p), -math.inf)
    if 0 < sampling.top_k < len(scores):
        scores = scores.masked_fill(scores < scores.topk(sampling.top_k).values[-1], -math.inf)
    if sampling.top_p < 1:
        ranked = torch.from_numpy(-numpy.sort(-scores.numpy()))  # several times as fast as torch's sort
        needed = int((ranked.softmax(0).cumsum(0) < sampling.top_p).sum())
        scores = scores.masked_fill(scores < ranked[min(needed, len(ranked) - 1)], -math.inf)
    return int((scores + noise).argmax())
