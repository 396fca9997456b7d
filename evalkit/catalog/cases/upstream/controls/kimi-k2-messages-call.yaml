id: kimi-k2-messages-call
title: A plain call comes back on /v1/messages
model: kimi-k2
endpoint: messages
tags: {kind: control}
request:
  messages: [{role: user, content: "What is the weather in Oslo?"}]
  max_tokens: 128
  tools:
    - name: get_weather
      description: Get the forecast.
      input_schema: {type: object, properties: {city: {type: string}}, required: [city]}
script:
  - {reasoning: A tool will do it., calls: [{name: get_weather, arguments: {city: Oslo}}]}
expect:
  finish_reason: tool_calls
  tool_calls: [{name: get_weather, arguments: {city: Oslo}}]
