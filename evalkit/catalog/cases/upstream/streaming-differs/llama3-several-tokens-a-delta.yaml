id: llama3-several-tokens-a-delta
title: Calls survive deltas of five tokens
upstream: vllm-project/vllm#51577
model: llama3
tags: {kind: streaming-differs}
notes: >-
  A busy server, speculation and --stream-interval all put several tokens in a delta.
controls: [llama3-call]
deltas: [5]
request:
  messages: [{role: user, content: "What is the weather in Oslo?"}]
  max_tokens: 128
  tools:
    - type: function
      function:
        name: get_weather
        description: Get the forecast.
        parameters: {type: object, properties: {city: {type: string}, days: {type: integer}}, required: [city, days]}
script:
  - calls:
      - {name: get_weather, arguments: {city: Oslo, days: 2}}
      - {name: get_weather, arguments: {city: Bergen, days: 10}}
expect:
  finish_reason: tool_calls
  tool_calls:
    - {name: get_weather, arguments: {city: Oslo, days: 2}}
    - {name: get_weather, arguments: {city: Bergen, days: 10}}
