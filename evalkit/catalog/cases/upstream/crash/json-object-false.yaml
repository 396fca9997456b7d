id: json-object-false
title: json_object set to false is refused, and the engine lives
upstream: vllm-project/vllm#45346
model: llama3
tags: {kind: crash}
notes: >-
  The value counts as a constraint in the API server and as none in the engine, which then raises.
controls: [llama3-answer]
kills_engine: true
request:
  messages: [{role: user, content: Say hello.}]
  max_tokens: 128
  structured_outputs: {json_object: false}
script:
  - {content: Hello there.}
expect:
  status: 400
