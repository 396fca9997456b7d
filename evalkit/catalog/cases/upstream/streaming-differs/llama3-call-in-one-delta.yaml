id: llama3-call-in-one-delta
title: A call that arrives in one delta is streamed
upstream: vllm-project/vllm#51577
model: llama-3.1
tags: {kind: streaming-differs}
notes: >-
  A server that falls behind its engine merges steps like this. The report is of the same parser at
  two to five tokens a delta.
controls: [llama3-call]
deltas: [40]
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
