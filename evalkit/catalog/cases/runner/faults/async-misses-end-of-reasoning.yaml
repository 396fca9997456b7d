id: async-misses-end-of-reasoning
title: A schema starts after the reasoning when drafts are rejected under async scheduling
upstream: vllm-project/vllm#43388
model: glm
tags: {kind: scheduler}
notes: >-
  The scheduler looks for the end of reasoning among the newest tokens, and counts drafts that are still in flight when
  it works out which those are. After a rejection it looks past the marker, and the grammar never starts.
needs_sampler: the fault lies in async scheduling.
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
