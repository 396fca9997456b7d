id: async-misses-end-of-reasoning
title: A schema starts after the reasoning when drafts are rejected under async scheduling
upstream: vllm-project/vllm#43388
model: glm
tags: {kind: scheduler}
notes: >-
  The report says that after a rejection the scheduler looks past the end of reasoning, so that the grammar never starts.
needs_sampler: it exercises async scheduling.
controls: [glm-answer]
spec: 3
drafts: {accuracy: 0}
request:
  messages: [{role: user, content: Add 3 and 4.}]
  max_tokens: 64
  response_format:
    type: json_schema
    json_schema:
      name: sum
      schema: {type: object, properties: {answer: {type: integer}}, required: [answer]}
script:
  - Add them.</think>It is 7.
  - 'Add them.</think>{"answer": 7}'
