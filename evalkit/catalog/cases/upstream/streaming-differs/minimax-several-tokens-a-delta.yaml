id: minimax-several-tokens-a-delta
title: A call's parameters survive deltas of twenty tokens
upstream: vllm-project/vllm#35895
model: minimaxai-m2
tags: {kind: streaming-differs}
notes: >-
  The report sets --stream-interval, which groups tokens as `deltas` does here.
controls: [minimax-m2-call]
deltas: [20]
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
  - {calls: [{name: get_weather, arguments: {city: Oslo, days: 2}}]}
expect:
  finish_reason: tool_calls
  tool_calls: [{name: get_weather, arguments: {city: Oslo, days: 2}}]
