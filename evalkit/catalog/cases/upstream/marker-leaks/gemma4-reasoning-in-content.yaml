id: gemma4-reasoning-in-content
title: Reasoning stays out of content when no tools are offered
upstream: vllm-project/vllm#38855
model: gemma4
tags: {kind: marker-leaks}
notes: >-
  The block's markers are special tokens. Unless the parser asks to keep them, decoding drops them
  before it looks.
controls: [gemma4-call]
request:
  messages: [{role: user, content: "What is 3 + 4?"}]
  max_tokens: 128
script:
  - {reasoning: Add them., content: It is 7.}
expect:
  reasoning: Add them.
  content: It is 7.
