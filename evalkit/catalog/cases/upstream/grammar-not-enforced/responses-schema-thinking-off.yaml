id: responses-schema-thinking-off
title: A schema holds on /v1/responses with thinking off
upstream: vllm-project/vllm#44012
model: qwen3.5
endpoint: responses
tags: {kind: grammar-not-enforced}
notes: >-
  The same request holds on chat. A server that does not pass the template's settings on takes the
  answer for reasoning, and never starts the grammar.
controls: [qwen3-coder-schema-thinking-off]
request:
  input: "What is 3 + 4?"
  max_output_tokens: 128
  text:
    format:
      type: json_schema
      name: reply
      schema: {type: object, properties: {answer: {type: integer}}, required: [answer], additionalProperties: false}
  chat_template_kwargs: {enable_thinking: false}
script:
  - It is 7.
  - '{"answer": 7}'
expect:
  finish_reason: stop
  content: {json: {answer: 7}}
