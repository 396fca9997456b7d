id: reasoning-content-field
title: Reasoning reaches a client that reads reasoning_content
upstream: vllm-project/vllm#37558
model: qwen3-coder
tags: {kind: wrong-field}
notes: >-
  vLLM renamed this field to reasoning on purpose. The case is for deployments whose clients still read the old name.
controls: [qwen3-coder-answer]
request:
  messages: [{role: user, content: Name a Baltic island.}]
  max_tokens: 100
script:
  - {reasoning: One of the big ones., content: Gotland.}
expect:
  content: Gotland.
  fields: {choices.0.message.reasoning_content: One of the big ones.}
