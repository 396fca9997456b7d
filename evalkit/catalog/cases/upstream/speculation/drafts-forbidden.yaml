id: drafts-forbidden
title: A draft that the grammar forbids is dropped
upstream: vllm-project/vllm#53777
model: qwen3-coder
tags: {kind: speculation}
controls: [qwen3-coder-schema-with-drafts]
spec: 7
drafts: {place: {token: forbidden, slot: 2}}
request:
  messages: [{role: user, content: "What is 3 + 4?"}]
  max_tokens: 128
  response_format:
    type: json_schema
    json_schema:
      name: reply
      schema: {type: object, properties: {answer: {type: integer}}, required: [answer], additionalProperties: false}
  chat_template_kwargs: {enable_thinking: false}
script:
  - '{"answer": 7}'
expect:
  finish_reason: stop
  content: {json: {answer: 7}}
