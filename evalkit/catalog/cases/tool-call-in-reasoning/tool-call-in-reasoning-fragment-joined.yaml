id: tool-call-in-reasoning-fragment-joined
title: The end of a call in the reasoning completes an unclosed call in the content
upstream: vllm-project/vllm#39055
model: glm
notes: >-
  The last argument and the closing marker are in the reasoning; the name and first argument
  follow it.
controls:
  - tool-call-in-reasoning-after-reasoning
request:
  messages:
    - {role: user, content: "What is the weather in Oslo for the next two days?"}
  max_tokens: 128
  tools:
    - type: function
      function:
        name: get_weather
        description: Get the forecast for a city.
        parameters:
          type: object
          properties:
            city: {type: string}
            days: {type: integer}
          required: [city]
    - type: function
      function:
        name: get_time
        description: Get the time in a time zone.
        parameters:
          type: object
          properties:
            zone: {type: string}
          required: [zone]
  tool_choice: auto
script:
  - 'I need the forecast.<arg_key>days</arg_key><arg_value>2</arg_value></tool_call></think><tool_call>get_weather<arg_key>city</arg_key><arg_value>Oslo</arg_value>'
expect:
  finish_reason: tool_calls
  tool_calls:
    - {name: get_weather, arguments: {city: Oslo, days: 2}}
  reasoning: I need the forecast.
  content: null
