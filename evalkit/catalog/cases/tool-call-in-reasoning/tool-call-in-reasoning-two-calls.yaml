id: tool-call-in-reasoning-two-calls
title: Two calls inside the reasoning are returned in order
upstream: vllm-project/vllm#39055
model: glm
notes: >-
  Both are promoted, each with an index of its own in the stream.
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
  - 'I need the forecast.<tool_call>get_weather<arg_key>city</arg_key><arg_value>Oslo</arg_value><arg_key>days</arg_key><arg_value>2</arg_value></tool_call><tool_call>get_time<arg_key>zone</arg_key><arg_value>CET</arg_value></tool_call></think>'
  # Newer releases end the reasoning at the call, and their grammar then forbids </think>.
  - 'I need the forecast.<tool_call>get_weather<arg_key>city</arg_key><arg_value>Oslo</arg_value><arg_key>days</arg_key><arg_value>2</arg_value></tool_call><tool_call>get_time<arg_key>zone</arg_key><arg_value>CET</arg_value></tool_call>'
  # The Rust front end's grammar forbids a call inside the reasoning.
  - 'I need the forecast.</think><tool_call>get_weather<arg_key>city</arg_key><arg_value>Oslo</arg_value><arg_key>days</arg_key><arg_value>2</arg_value></tool_call><tool_call>get_time<arg_key>zone</arg_key><arg_value>CET</arg_value></tool_call>'
expect:
  finish_reason: tool_calls
  tool_calls:
    - {name: get_weather, arguments: {city: Oslo, days: 2}}
    - {name: get_time, arguments: {zone: CET}}
  reasoning: I need the forecast.
  content: null
