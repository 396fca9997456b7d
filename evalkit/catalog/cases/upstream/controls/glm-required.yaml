id: glm-required
title: tool_choice required gives a call
model: glm
tags: {kind: control}
request:
  messages: [{role: user, content: "What is the weather in Oslo?"}]
  max_tokens: 128
  tools:
    - type: function
      function:
        name: get_weather
        description: Get the forecast.
        parameters: {type: object, properties: {city: {type: string}}, required: [city]}
  tool_choice: required
bends: true
script:
  - "Look it up.</think><tool_call>get_weather<arg_key>city</arg_key><arg_value>Oslo</arg_value></tool_call>"
  - 'Look it up.</think>[{"name": "get_weather", "parameters": {"city": "Oslo"}}]'
expect:
  finish_reason: tool_calls
  tool_calls: [{name: get_weather, arguments: {city: Oslo}}]
