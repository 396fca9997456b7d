id: schema-whitespace-runaway
title: White space inside a schema's JSON is bounded
upstream: vllm-project/vllm#38696
model: qwen3-coder
tags: {kind: runaway}
notes: >-
  The model pads without end after a colon, for as long as the grammar lets it. The server option
  disable_any_whitespace leaves it only the later lines.
controls: [qwen3-coder-schema]
request:
  messages: [{role: user, content: "What is 3 + 4?"}]
  max_tokens: 128
  response_format:
    type: json_schema
    json_schema:
      name: reply
      schema: {type: object, properties: {answer: {type: integer}}, required: [answer], additionalProperties: false}
bends: true
script:
  - ['Add them.</think>{"answer":', {repeat: "  \n"}]
  - 'Add them.</think>{"answer": 7}'
  - 'Add them.</think>{"answer":7}'
expect:
  finish_reason: stop
  content: {json: {answer: 7}}
