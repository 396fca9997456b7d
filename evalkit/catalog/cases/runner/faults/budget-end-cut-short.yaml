id: budget-end-cut-short
title: A spent thinking budget forces all of an end text that goes on after the marker
upstream: vllm-project/vllm#54467
model: glm
tags: {kind: sampler}
notes: >-
  `_thinking_budget_kernel` in vllm/v1/worker/gpu/sample/thinking_budget.py returns once the natural end of reasoning
  has been written, even if that was only the first token of the forced text. The patch `finish-forced-end` mends it.
  `budget-ends-with-phrase` is the same request with the phrase before the marker, which takes a server of its own.
controls: [glm-answer]
options:
  reasoning-config: {reasoning_start_str: <think>, reasoning_end_str: "</think>Final answer:"}
request:
  messages: [{role: user, content: "What is 6 times 7?"}]
  max_tokens: 64
  thinking_token_budget: 3
script:
  - I will work it out in many small steps.</think> 42
expect:
  finish_reason: stop
  reasoning: I will work
  content: "Final answer: 42"
