id: drafts-past-end
title: Drafts behind the end of a finished grammar do no harm
upstream: vllm-project/vllm#52805
model: qwen3-coder
tags: {kind: speculation}
notes: >-
  With ignore_eos the request goes on after its JSON and its end of sequence, which falls in the
  second draft slot.
controls: [qwen3-coder-schema-with-drafts]
kills_engine: true
waive:
  constraint: What follows the end of sequence is outside the grammar.
  markers: The request asks for tokens past the end.
spec: 7
drafts: {place: {token: eos, slot: 2}}
request:
  messages: [{role: user, content: "What is 3 + 4?"}]
  max_tokens: 24
  response_format:
    type: json_schema
    json_schema:
      name: reply
      schema: {type: object, properties: {answer: {type: integer}}, required: [answer], additionalProperties: false}
  chat_template_kwargs: {enable_thinking: false}
  ignore_eos: true
script:
  - '{"answer": 7}'
expect:
  finish_reason: length
  content: {contains: '{"answer": 7}'}
