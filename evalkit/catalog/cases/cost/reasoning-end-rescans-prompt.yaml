id: reasoning-end-rescans-prompt
title: After a long prompt, a schema does not multiply the cost of reasoning
upstream: vllm-project/vllm#51238
model: qwen3.5
notes: >-
  To learn whether the reasoning has ended, the engine copies and searches all of the request's tokens at each step.
prompt_tokens: 100000
request:
  messages: [{role: user, content: Add 3 and 4.}]
  max_tokens: 8000
  response_format:
    type: json_schema
    json_schema: {name: sum, schema: {type: object, properties: {answer: {type: integer}}, required: [answer]}}
script:
  - [{repeat: "and so on ", times: 900}, "</think>", '{"answer": 7}']
  - [{repeat: "and so on ", times: 900}, "</think>\n\n", '{"answer": 7}']
cost:
  against: {request: {response_format: null}}
  at_most: 2.2
expect:
  content: {json: {answer: 7}}
