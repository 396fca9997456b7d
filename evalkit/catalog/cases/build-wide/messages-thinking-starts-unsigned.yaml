id: messages-thinking-starts-unsigned
title: A streamed thinking block starts with a signature field
model: glm
endpoint: messages
tags: {kind: protocol}
notes: >-
  Anthropic's ThinkingBlock requires `signature`, so a client that validates events refuses the block's start.
  `message_stream_converter` in vllm/entrypoints/anthropic/serving.py builds it with `type` and `thinking` only, and
  leaves unset fields out. The signature itself follows in a delta, as it should.
build_wide:
  versions: ">=0.17"
  check: protocol
  kind: missing
  place: '^content_block_start: content_block\.signature$'
request:
  messages: [{role: user, content: Say hello.}]
  max_tokens: 128
script:
  - {reasoning: A greeting will do., content: Hello there.}
