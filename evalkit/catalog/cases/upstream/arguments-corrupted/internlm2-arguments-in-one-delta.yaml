id: internlm2-arguments-in-one-delta
title: Arguments that arrive whole after the name are streamed
upstream: vllm-project/vllm#48852
model: internlm2
tags: {kind: arguments-corrupted}
notes: >-
  The parser looks for the delta's text in the arguments as it has printed them again. A delta that also holds the key
  before them is not found, and the error is swallowed.
controls: [internlm2-call]
deltas: [13, 100]
request:
  messages: [{role: user, content: "When does the ferry leave Visby?"}]
  max_tokens: 200
  tools:
    - type: function
      function:
        name: find_ferry
        description: Look up a sailing.
        parameters: {type: object, properties: {harbour: {type: string}}, required: [harbour]}
script:
  - ["<|action_start|><|plugin|>", "\n{\"name\": \"find_ferry\"", ', "arguments": {"harbour": "Visby"}}<|action_end|>']
expect:
  tool_calls: [{name: find_ferry, arguments: {harbour: Visby}}]
