id: deepseek-v3-text-after-calls
title: Text after a block of calls is treated alike in both modes
upstream: vllm-project/vllm#56263
model: deepseek-v3
tags: {kind: streaming-differs}
notes: >-
  The stream returns the text, and the whole reply drops it.
controls: [deepseek-v3-call]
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
  - - "Look it up.</think>One moment.<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>"
    - "get_weather\n```json\n{\"city\": \"Oslo\"}\n```<｜tool▁call▁end｜><｜tool▁calls▁end｜>I have asked."
expect:
  finish_reason: tool_calls
  tool_calls: [{name: get_weather, arguments: {city: Oslo}}]
