id: cut-call-streams-as-finished
title: A streamed call that the limit cuts ends with length
upstream: vllm-project/vllm#53269
model: gpt-oss-120b
tags: {kind: wrong-finish}
notes: >-
  A client that is told tool_calls runs the call with half of its arguments.
controls: [gpt-oss-call]
request:
  messages: [{role: user, content: "What is the weather in Oslo?"}]
  max_tokens: 28
  tools:
    - type: function
      function:
        name: get_weather
        description: Get the forecast.
        parameters: {type: object, properties: {city: {type: string}}, required: [city]}
script:
  - reasoning: Look.
    calls: [{name: get_weather, arguments: {city: "Oslo, the capital of Norway, at the head of its fjord"}}]
expect:
  finish_reason: length
