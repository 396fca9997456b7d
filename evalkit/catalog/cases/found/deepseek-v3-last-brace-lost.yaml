id: deepseek-v3-last-brace-lost
title: Arguments that end in the delta of the closing marker are streamed whole
upstream: vllm-project/vllm#48342
model: deepseek-v3
tags: {kind: arguments-corrupted, harm: wrong value, input: plausible}
notes: >-
  In the delta that closes a call, `DeepSeekV3ToolParser` sends the rest of the arguments only if that delta
  holds a quote and a brace together.
controls: [deepseek-v3-call]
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
  - - "A tool will do it.\n</think>"
    - "\n<｜tool▁calls▁begin｜>"
    - "<｜tool▁call▁begin｜>"
    - "function<｜tool▁sep｜>get_weather\n"
    - "```json\n{\"city"
    - "\": \"Oslo\""
    - "}\n```<｜tool▁call▁end｜>"
    - "<｜tool▁calls▁end｜>"
expect:
  finish_reason: tool_calls
  tool_calls: [{name: get_weather, arguments: {city: Oslo}}]
