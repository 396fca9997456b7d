id: gemma4-null
title: A bare null stays null
upstream: vllm-project/vllm#39679
model: gemma4
tags: {kind: arguments-corrupted}
notes: >-
  It must not become the string "null".
controls: [gemma4-call]
request:
  messages: [{role: user, content: Clear the label.}]
  max_tokens: 128
  tools:
    - type: function
      function:
        name: set_label
        description: Set or clear the label.
        parameters: {type: object, properties: {label: {type: [string, "null"]}}, required: [label]}
script:
  - {reasoning: A tool will do it., calls: [{name: set_label, arguments: {label: null}}]}
expect:
  finish_reason: tool_calls
  tool_calls: [{name: set_label, arguments: {label: null}}]
