id: min-tokens-one-more
title: The model may stop as soon as it has written min_tokens
upstream: vllm-project/vllm#46243
model: glm
endpoint: completions
tags: {kind: sampler}
notes: The kernel in vllm/v1/worker/gpu/sample/logit_bias.py takes the last position for the length, and bans the end once more.
needs_sampler: vLLM's sampler holds the end back.
controls: [min-tokens-passed]
request:
  prompt: Count.
  max_tokens: 32
  min_tokens: 3
script: [" one two three", " one two three four"]
expect:
  content: one two three
