id: gpt-oss-responses-call
title: A plain call comes back on /v1/responses
model: gpt-oss
endpoint: responses
tags: {kind: control}
request:
  input: "What is the weather in Oslo?"
  max_output_tokens: 128
  tools:
    - type: function
      name: get_weather
      description: Get the forecast.
      parameters: {type: object, properties: {city: {type: string}}, required: [city]}
script:
  - {reasoning: A tool will do it., calls: [{name: get_weather, arguments: {city: Oslo}}]}
expect:
  finish_reason: tool_calls
  tool_calls: [{name: get_weather, arguments: {city: Oslo}}]
