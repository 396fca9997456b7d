id: gemma4-answer-without-reasoning
title: An answer with no reasoning block is streamed as content
upstream: vllm-project/vllm#48217
model: gemma-4-31b
tags: {kind: streaming-differs}
notes: >-
  Thinking is on, but the model answers at once.
controls: [gemma4-call]
request:
  messages: [{role: user, content: Say hello.}]
  max_tokens: 128
script:
  - Hello there.
expect:
  finish_reason: stop
  reasoning: null
  content: Hello there.
