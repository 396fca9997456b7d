id: gemma4-float-split
title: A number split after its decimal point is streamed whole
upstream: vllm-project/vllm#42047
model: gemma4
tags: {kind: arguments-corrupted}
notes: >-
  A parser that reads `108.` as 108.0 has sent a digit that it cannot take back.
controls: [gemma4-call]
request:
  messages: [{role: user, content: Tune to 108.2.}]
  max_tokens: 128
  tools:
    - type: function
      function:
        name: tune
        description: Tune the radio.
        parameters: {type: object, properties: {frequency: {type: number}}, required: [frequency]}
script:
  - {reasoning: A tool will do it., calls: [{name: tune, arguments: {frequency: 108.2}}]}
expect:
  finish_reason: tool_calls
  tool_calls: [{name: tune, arguments: {frequency: 108.2}}]
