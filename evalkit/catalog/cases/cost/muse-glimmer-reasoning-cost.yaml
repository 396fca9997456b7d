id: muse-glimmer-reasoning-cost
title: A schema does not multiply the cost of long reasoning
upstream: vllm-project/vllm#54453
model: muse-glimmer
notes: >-
  Until the reasoning ends, `is_reasoning_end_streaming` (`vllm/reasoning/muse_reasoning_parser.py`) decodes and
  searches the whole sequence at each step.
request:
  messages: [{role: user, content: Add 3 and 4.}]
  max_tokens: 8000
  response_format:
    type: json_schema
    json_schema: {name: sum, schema: {type: object, properties: {answer: {type: integer}}, required: [answer]}}
script:
  - [" to=self<|message|>", {repeat: "and so on ", times: 900}, '<|eom|><|start|>assistant to=user<|message|>{"answer": 7}']
cost:
  against: {request: {response_format: null}}
  at_most: 3
waive: {usage: "This parser counts no reasoning tokens, which is another fault."}
expect:
  content: {json: {answer: 7}}
