id: tool-call-in-reasoning
title: A whole call written inside the reasoning is returned as a call
upstream: vllm-project/vllm#39055
model: glm
notes: >-
  GLM-5.1 does this on long prompts. A server that files everything before the end of the block as
  reasoning ends the turn with stop and no call. The upstream issue is the same fault in Qwen3.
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
  - 'I need the forecast.<tool_call>get_weather<arg_key>city</arg_key><arg_value>Oslo</arg_value><arg_key>days</arg_key><arg_value>2</arg_value></tool_call></think>'
  # Newer releases end the reasoning at the call, and their grammar then forbids </think>.
  - 'I need the forecast.<tool_call>get_weather<arg_key>city</arg_key><arg_value>Oslo</arg_value><arg_key>days</arg_key><arg_value>2</arg_value></tool_call>'
  # The Rust front end's grammar forbids a call inside the reasoning.
  - 'I need the forecast.</think><tool_call>get_weather<arg_key>city</arg_key><arg_value>Oslo</arg_value><arg_key>days</arg_key><arg_value>2</arg_value></tool_call>'
expect:
  finish_reason: tool_calls
  tool_calls:
    - {name: get_weather, arguments: {city: Oslo, days: 2}}
  reasoning: I need the forecast.
  content: null
