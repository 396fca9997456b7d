"""Run by a build's Python, which has torch: prints, as JSON, what transformers does and what our worker does."""

import json
import sys
import tempfile
from collections import Counter
from types import SimpleNamespace

import numpy
import torch
import transformers
from evalkit_worker.stepping import Mask, Request
from evalkit_worker.weights.model import Cache, Model, Query
from evalkit_worker.weights.sampling import choose

TINY = {"vocab_size": 64, "hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "initializer_range": 0.3}
GROUPED = TINY | {"num_key_value_heads": 2, "intermediate_size": 32, "head_dim": 8}
CONFIGS = {
    "gpt2": TINY,
    "qwen3": GROUPED,
    "mistral": GROUPED | {"sliding_window": 5},
    "gemma2": GROUPED | {"sliding_window": 5, "attn_logit_softcapping": None, "query_pre_attn_scalar": 1},
    "lfm2": GROUPED | {"layer_types": ["conv", "full_attention"]},
}


def greedy(folder, prompts, tokens):
    """transformers' own generation, with the tokenizer's own template."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    for prompt in prompts:
        messages = [{"role": "user", "content": prompt}]
        given = tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, return_dict=True, return_tensors="pt"
        )
        ids = model.generate(**given, do_sample=False, max_new_tokens=tokens)[0].tolist()
        length = given["input_ids"].shape[1]
        yield {"prompt": ids[:length], "output": ids[length:]}


def largest_error(kind):
    """Of a random model's logits, after a batch, a rejected draft and more tokens than a cache first holds."""
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, **CONFIGS[kind])
    reference = transformers.AutoModelForCausalLM.from_config(config, attn_implementation="eager").eval()
    with tempfile.TemporaryDirectory() as folder:
        reference.save_pretrained(folder)
        try:
            model = Model(folder)
        except ValueError as error:
            return str(error)
    sequences, caches = [torch.randint(1, 64, (length,)).tolist() for length in (200, 9)], [Cache(), Cache()]
    model.logits([Query(cache, [*tokens[:6], 0, 0]) for cache, tokens in zip(caches, sequences, strict=True)])
    found = model.logits([Query(cache, tokens, rows=3) for cache, tokens in zip(caches, sequences, strict=True)])
    expected = [reference(torch.tensor([tokens])).logits[0, -3:].detach() for tokens in sequences]
    return float((torch.cat(found) - torch.cat(expected)).abs().max())


def shares(draws=1000, allowed=None, output=(), **given):
    """How often each of four tokens is written, whose probabilities are 0.5, 0.3, 0.15 and 0.05."""
    defaults = {"temperature": 1, "top_p": 1, "top_k": 0, "min_p": 0, "min_tokens": 0, "repetition_penalty": 1}
    unset = ("allowed_token_ids", "bad_words_token_ids", "logit_bias")
    defaults |= dict.fromkeys(unset) | {"frequency_penalty": 0, "presence_penalty": 0, "all_stop_token_ids": {0}}
    request = Request("r", [], SimpleNamespace(**defaults | given), 0, {0}, 10, {}, output=list(output))
    mask = Mask(None if allowed is None else numpy.array([sum(1 << token for token in allowed)], dtype="int32"))
    logits = torch.tensor([0.5, 0.3, 0.15, 0.05]).log()
    counts = Counter(choose(logits, request, mask, seed).written for seed in range(draws))
    return [counts[token] / draws for token in range(4)]


if __name__ == "__main__":
    torch.set_num_threads(1)
    order = json.loads(sys.argv[1])
    facts = {
        "greedy": list(greedy(order["folder"], order["prompts"], order["tokens"])),
        "errors": {kind: largest_error(kind) for kind in CONFIGS},
        "shares": [shares(**settings) for settings in order["sampling"]],
    }
    print(json.dumps(facts))
