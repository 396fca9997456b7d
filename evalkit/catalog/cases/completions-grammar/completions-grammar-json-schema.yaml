id: completions-grammar-json-schema
title: A completions request obeys a JSON schema
upstream: vllm-project/vllm#57726
model: glm
endpoint: completions
notes: >-
  A JSON schema waits behind the same gate as a grammar.
controls:
  - completions-grammar-closed-think
  - completions-grammar-chat-thinking-on
  - completions-grammar-chat-thinking-off
request:
  prompt: "When did Apollo 11 land on the Moon?"
  max_tokens: 64
  structured_outputs:
    json:
      type: object
      properties:
        year: {type: integer}
      required: [year]
      additionalProperties: false
script:
  - 'It landed on 20 July 1969.'
  - '{"year": 1969}'
expect:
  finish_reason: stop
  content: {json: {year: 1969}}
