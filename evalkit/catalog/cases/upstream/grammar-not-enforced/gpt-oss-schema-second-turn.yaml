id: gpt-oss-schema-second-turn
title: An earlier answer does not start the grammar too soon
upstream: vllm-project/vllm#34454
model: gpt-oss
tags: {kind: grammar-not-enforced}
notes: >-
  The prompt already holds a final channel, from the turn before.
controls: [gpt-oss-schema]
request:
  messages:
    - {role: user, content: Hello.}
    - {role: assistant, content: Hello there.}
    - {role: user, content: "What is 3 + 4?"}
  max_tokens: 128
  response_format:
    type: json_schema
    json_schema:
      name: reply
      schema: {type: object, properties: {answer: {type: integer}}, required: [answer], additionalProperties: false}
script:
  - {reasoning: Add them., content: It is 7.}
  - {reasoning: Add them., content: '{"answer": 7}'}
  - '{"answer": 7}'
expect:
  finish_reason: stop
  content: {json: {answer: 7}}
