id: drafts-skip-grammar
title: A schema holds when reasoning ends inside a step of drafts
upstream: vllm-project/vllm#44993
model: qwen3-coder
tags: {kind: speculation}
notes: >-
  The end of the reasoning is the third of seven draft tokens, and the model would rather go on in
  prose. A server that misses the end never starts the grammar. One that starts it a step late forces
  one of the last two lines; see drafts-double-brace.
controls: [qwen3-coder-schema-with-drafts]
spec: 7
drafts: {place: {token: reasoning_end, slot: 3}}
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
  - "Three and four make seven, so that is the answer.</think>It is 7."
  - 'Three and four make seven, so that is the answer.</think>{"answer": 7}'
  - 'Three and four make seven, so that is the answer.</think>{{"answer": 7}'
  - 'Three and four make seven, so that is the answer.</think>It is 7.{"answer": 7}'
expect:
  finish_reason: stop
  content: {json: {answer: 7}}
