id: responses-reasoning-tokens
title: Reasoning is counted when the prompt opened its block
upstream: vllm-project/vllm#44398
model: deepseek-v3
endpoint: responses
tags: {kind: wrong-usage}
notes: >-
  The output holds no opening marker, and a count that looks for one finds no reasoning. The count is taken in
  vllm/entrypoints/openai/responses/serving.py. Most parsers have had one of their own since 0.28.
build_wide:
  versions: ">=0.17,<0.28"
  parsers: {deepseek_r1: ">=0.28"}
  check: usage
  kind: reasoning_not_counted
controls: [deepseek-v3-answer]
request:
  input: Say hello.
  max_output_tokens: 128
script:
  - {reasoning: A greeting will do., content: Hello there.}
expect:
  finish_reason: stop
  content: Hello there.
