id: stop-text-shifts-reasoning
title: A stop text does not move the end of the reasoning
upstream: vllm-project/vllm#51641
model: qwen3
tags: {kind: streaming-differs}
notes: >-
  To watch for the stop text the server holds characters back, but not their tokens, so the parser
  meets the end of the reasoning before its text.
controls: [hermes-answer]
deltas: [3]
request:
  messages: [{role: user, content: Say hello.}]
  max_tokens: 128
  stop: [END OF REPLY]
script:
  - {reasoning: A short and friendly greeting will do., content: "Hello there, and welcome."}
expect:
  finish_reason: stop
  reasoning: A short and friendly greeting will do.
  content: "Hello there, and welcome."
