id: drafts-double-brace
title: JSON that starts in the step that ends the reasoning is not opened twice
upstream: vllm-project/vllm#44993
model: qwen3-coder
tags: {kind: speculation}
notes: >-
  If the grammar is not told of the tokens after the end of the reasoning, it starts again and demands
  a second opening. The second line is what the model then has to write.
controls: [qwen3-coder-schema-with-drafts]
spec: 7
drafts: {place: {token: reasoning_end, slot: 7}}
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
  - 'Three and four make seven, so that is the answer.</think>{"answer": 7}'
  - 'Three and four make seven, so that is the answer.</think>{{"answer": 7}'
expect:
  finish_reason: stop
  content: {json: {answer: 7}}
