id: qwen3-coder-schema-thinking-off
title: A schema holds on chat with thinking off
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
  chat_template_kwargs: {enable_thinking: false}
script:
  - It is 7.
  - '{"answer": 7}'
expect:
  finish_reason: stop
  content: {json: {answer: 7}}
