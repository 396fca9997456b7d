id: kimi-k2-calls-share-a-delta
title: The end of one call and the start of the next can share a delta
upstream: vllm-project/vllm#38274
model: kimi-k2
tags: {kind: streaming-differs}
notes: >-
  Speculation makes such deltas. The first call's arguments must still be whole.
controls: [kimi-k2-call]
deltas: parts
request:
  messages: [{role: user, content: "What is the weather in Oslo and Bergen?"}]
  max_tokens: 128
  tools:
    - type: function
      function:
        name: get_weather
        description: Get the forecast.
        parameters: {type: object, properties: {city: {type: string}}, required: [city]}
script:
  - - "<think>Look them up."
    - "</think>"
    - "<|tool_calls_section_begin|>"
    - "<|tool_call_begin|>"
    - "functions.get_weather:0"
    - "<|tool_call_argument_begin|>"
    - '{"city":'
    - ' "Oslo'
    - '"}<|tool_call_end|><|tool_call_begin|>'
    - "functions.get_weather:1"
    - "<|tool_call_argument_begin|>"
    - '{"city":'
    - ' "Bergen'
    - '"}'
    - "<|tool_call_end|>"
    - "<|tool_calls_section_end|>"
expect:
  finish_reason: tool_calls
  tool_calls: [{name: get_weather, arguments: {city: Oslo}}, {name: get_weather, arguments: {city: Bergen}}]
