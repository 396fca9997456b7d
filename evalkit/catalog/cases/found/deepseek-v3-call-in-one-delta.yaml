id: deepseek-v3-call-in-one-delta
title: A call that arrives in one delta is streamed
upstream: vllm-project/vllm#48020
model: deepseek-v3
tags: {kind: call-lost, harm: wrong value, input: plausible}
notes: >-
  `DeepSeekV3ToolParser` starts a call only while it has seen more opening markers than closing ones.
controls: [deepseek-v3-call]
deltas: [1000]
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
  - {reasoning: A tool will do it., calls: [{name: get_weather, arguments: {city: Oslo}}]}
expect:
  finish_reason: tool_calls
  tool_calls: [{name: get_weather, arguments: {city: Oslo}}]
