id: gemma4-text-before-reasoning
title: Text before the reasoning block does not escape a schema
upstream: vllm-project/vllm#50938
model: gemma4
tags: {kind: grammar-not-enforced}
notes: >-
  The grammar waits for the end of the reasoning, so nothing constrains what the model writes before
  it opens the block.
controls: [gemma4-schema]
request:
  messages: [{role: user, content: "What is 3 + 4?"}]
  max_tokens: 128
  response_format:
    type: json_schema
    json_schema:
      name: reply
      schema: {type: object, properties: {answer: {type: integer}}, required: [answer], additionalProperties: false}
script:
  - "---<|channel>thought\nAdd them.<channel|>{\"answer\": 7}"
  - "<|channel>thought\nAdd them.<channel|>{\"answer\": 7}"
expect:
  finish_reason: stop
  content: {json: {answer: 7}}
