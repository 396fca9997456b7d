id: messages-start-without-role
title: The message in message_start has its type and role
model: glm
endpoint: messages
tags: {kind: protocol}
notes: >-
  Anthropic's Message requires both. `message_stream_converter` in vllm/entrypoints/anthropic/serving.py leaves them
  to their defaults, and then writes the event without its unset fields.
build_wide:
  versions: ">=0.17,<0.24"
  check: protocol
  kind: missing
  place: '^message_start: message\.(role|type)$'
request:
  messages: [{role: user, content: Say hello.}]
  max_tokens: 128
script:
  - {reasoning: A greeting will do., content: Hello there.}
