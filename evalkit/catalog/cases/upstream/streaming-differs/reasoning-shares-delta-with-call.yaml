id: reasoning-shares-delta-with-call
title: Reasoning that shares a delta with a call's opener is streamed
upstream: vllm-project/vllm#43221
model: qwen3.5
tags: {kind: streaming-differs}
notes: >-
  Speculation makes such deltas. The tool parser's output must not replace the reasoning parser's.
controls: [qwen3-coder-call]
deltas: parts
request:
  messages: [{role: user, content: "What is the weather in Oslo?"}]
  max_tokens: 128
  tools:
    - type: function
      function:
        name: get_weather
        description: Get the forecast.
        parameters: {type: object, properties: {city: {type: string}}, required: [city]}
script:
  - - I need the
    - " forecast.</think><tool_call>"
    - "\n<function=get_weather>"
    - "\n<parameter=city>"
    - "\nOslo"
    - "\n</parameter>"
    - "\n</function>"
    - "\n</tool_call>"
expect:
  finish_reason: tool_calls
  tool_calls: [{name: get_weather, arguments: {city: Oslo}}]
  reasoning: I need the forecast.
