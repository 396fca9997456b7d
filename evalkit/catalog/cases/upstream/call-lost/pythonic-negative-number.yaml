id: pythonic-negative-number
title: A negative number is a valid argument
upstream: vllm-project/vllm#44777
model: llama-3.2-pythonic
tags: {kind: call-lost}
notes: >-
  Python reads a minus sign as an operator on a constant, and the parser accepts only constants.
controls: [pythonic-call]
request:
  messages: [{role: user, content: Make it eighteen below zero.}]
  max_tokens: 200
  tools:
    - type: function
      function:
        name: set_freezer
        description: Set the temperature.
        parameters: {type: object, properties: {degrees: {type: integer}}, required: [degrees]}
script:
  - {calls: [{name: set_freezer, arguments: {degrees: -18}}]}
expect:
  tool_calls: [{name: set_freezer, arguments: {degrees: -18}}]
