id: gpt-oss-required-call
title: gpt-oss calls a tool when one is required
upstream: vllm-project/vllm#44216
model: gpt-oss
tags: {kind: grammar-not-enforced}
notes: >-
  The model would rather answer in prose. The later lines are the ways to write a call that a grammar may leave it.
controls: [gpt-oss-call]
request:
  messages: [{role: user, content: Tell me a joke.}]
  max_tokens: 200
  tools:
    - type: function
      function:
        name: find_ferry
        description: Find the next ferry from a harbour.
        parameters:
          type: object
          properties: {harbour: {type: string}, seats: {type: integer}}
          required: [harbour]
  tool_choice: required
script:
  - {reasoning: No ferry is needed., content: I know none.}
  - {reasoning: No ferry is needed., calls: [{name: find_ferry, arguments: {harbour: Visby, seats: 2}}]}
  - {reasoning: No ferry is needed., content: '[{"name": "find_ferry", "parameters": {"harbour": "Visby"}}]'}
