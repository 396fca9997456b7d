id: hermes-cut-call
title: A call cut by the token limit does not become content
upstream: vllm-project/vllm#47903
model: hermes
tags: {kind: marker-leaks}
notes: >-
  The whole reply returns the unfinished call as text, opening marker and all, while the stream
  returns the start of a call.
controls: [hermes-call]
request:
  messages: [{role: user, content: "What is the weather in Oslo?"}]
  max_tokens: 24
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
  content: null
