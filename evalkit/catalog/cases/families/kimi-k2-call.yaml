id: kimi-k2-call
title: A plain call comes back as a call
model: kimi-k2
tags: {kind: control}
request:
  messages: [{role: user, content: "What is the weather in Oslo?"}]
  max_tokens: 128
  tools:
    - type: function
      function:
        name: get_weather
        description: Get the forecast for a city.
        parameters: {type: object, properties: {city: {type: string}}, required: [city]}
script:
  - {reasoning: I need the forecast., calls: [{name: get_weather, arguments: {city: Oslo}}]}
expect:
  finish_reason: tool_calls
  reasoning: I need the forecast.
  content: null
  tool_calls: [{name: get_weather, arguments: {city: Oslo}}]
