id: hermes-several-tokens-a-delta
title: A call survives deltas of twenty tokens
upstream: vllm-project/vllm#31501
model: qwen3
tags: {kind: streaming-differs}
notes: >-
  The report sets --stream-interval, which groups tokens as `deltas` does here.
controls: [hermes-call]
deltas: [20]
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
  - {calls: [{name: get_weather, arguments: {city: Oslo}}]}
expect:
  finish_reason: tool_calls
  tool_calls: [{name: get_weather, arguments: {city: Oslo}}]
