id: cut-turn-reads-as-finished
title: A turn that the limit cuts after a whole call ends with length
upstream: vllm-project/vllm#58228
model: glm-4.7
tags: {kind: wrong-finish}
notes: >-
  The first call is whole and the second is cut, so the client must learn that calls are missing.
controls: [glm-call]
request:
  messages: [{role: user, content: "What is the weather in Bergen and Oslo?"}]
  max_tokens: 30
  tools:
    - type: function
      function:
        name: get_weather
        description: Get the forecast.
        parameters: {type: object, properties: {city: {type: string}}, required: [city]}
script:
  - reasoning: Look.
    calls:
      - {name: get_weather, arguments: {city: Bergen}}
      - {name: get_weather, arguments: {city: "Oslo, the capital of Norway, at the head of its fjord"}}
expect:
  finish_reason: length
