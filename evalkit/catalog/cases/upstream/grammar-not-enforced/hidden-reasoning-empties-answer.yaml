id: hidden-reasoning-empties-answer
title: A schema's answer arrives when include_reasoning is off
upstream: vllm-project/vllm#48863
model: qwen3-coder
tags: {kind: grammar-not-enforced, harm: wrong value, input: plausible}
notes: >-
  With `include_reasoning: false` the grammar starts at the first token, though the prompt has opened the
  reasoning. The model can only write the last line. The parser files that as reasoning, which is then hidden,
  so the reply is empty.
controls: [qwen3-coder-schema]
request:
  messages: [{role: user, content: "What is 3 + 4?"}]
  max_tokens: 128
  include_reasoning: false
  response_format:
    type: json_schema
    json_schema:
      name: reply
      schema: {type: object, properties: {answer: {type: integer}}, required: [answer], additionalProperties: false}
bends: true
script:
  - 'Add them.</think>{"answer": 7}'
  - '{"answer": 7}'
expect:
  finish_reason: stop
  content: {json: {answer: 7}}
