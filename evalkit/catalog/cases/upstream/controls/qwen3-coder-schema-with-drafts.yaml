id: qwen3-coder-schema-with-drafts
title: A schema holds under speculation when there is no reasoning
model: qwen3-coder
tags: {kind: control}
spec: 7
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
