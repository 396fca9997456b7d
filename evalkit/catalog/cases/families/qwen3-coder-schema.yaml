id: qwen3-coder-schema
title: A schema holds on the answer
model: qwen3-coder
tags: {kind: control}
request:
  messages: [{role: user, content: "What is 3 + 4?"}]
  max_tokens: 128
  response_format:
    type: json_schema
    json_schema:
      name: reply
      schema: {type: object, properties: {answer: {type: integer}}, required: [answer], additionalProperties: false}
script:
  - {reasoning: Add them., content: It is 7.}
  - {reasoning: Add them., content: '{"answer": 7}'}
  - {reasoning: Add them., content: '{"answer":7}'}
expect:
  finish_reason: stop
  content: {json: {answer: 7}}
