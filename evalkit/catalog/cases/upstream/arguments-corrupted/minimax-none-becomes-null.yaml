id: minimax-none-becomes-null
title: The string none stays a string
upstream: vllm-project/vllm#39567
model: minimaxai-m2
tags: {kind: arguments-corrupted}
notes: >-
  It is one of the values that the schema lists.
controls: [minimax-m2-call]
request:
  messages: [{role: user, content: Turn the alerts off.}]
  max_tokens: 128
  tools:
    - type: function
      function:
        name: set_alerts
        description: Choose which alerts to send.
        parameters: {type: object, properties: {level: {type: string, enum: [none, all]}}, required: [level]}
script:
  - {reasoning: A tool will do it., calls: [{name: set_alerts, arguments: {level: none}}]}
expect:
  finish_reason: tool_calls
  tool_calls: [{name: set_alerts, arguments: {level: none}}]
