id: tool-call-in-reasoning-prose-after
title: Prose after a misplaced call stays in the reasoning
upstream: vllm-project/vllm#39055
model: glm
notes: >-
  The reasoning goes on after the call. None of it may be lost or become content, streaming or
  not.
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
bends: true
script:
  - 'I need the forecast.<tool_call>get_weather<arg_key>city</arg_key><arg_value>Oslo</arg_value><arg_key>days</arg_key><arg_value>2</arg_value></tool_call> Then I can answer.</think>'
  # Newer releases end the reasoning at the call, and their grammar then forbids </think>.
  - 'I need the forecast.<tool_call>get_weather<arg_key>city</arg_key><arg_value>Oslo</arg_value><arg_key>days</arg_key><arg_value>2</arg_value></tool_call> Then I can answer.'
  # The Rust front end's grammar forbids a call inside the reasoning.
  - 'I need the forecast. Then I can answer.</think><tool_call>get_weather<arg_key>city</arg_key><arg_value>Oslo</arg_value><arg_key>days</arg_key><arg_value>2</arg_value></tool_call>'
expect:
  finish_reason: tool_calls
  tool_calls:
    - {name: get_weather, arguments: {city: Oslo, days: 2}}
  reasoning: I need the forecast. Then I can answer.
  content: null
