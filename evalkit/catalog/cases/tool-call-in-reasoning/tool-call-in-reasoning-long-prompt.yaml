id: tool-call-in-reasoning-long-prompt
title: A call inside the reasoning is returned after a prompt of 10,500 tokens
upstream: vllm-project/vllm#39055
model: glm
prompt_tokens: 10500
notes: >-
  The reported fix was checked at 10,431 prompt tokens. A script misplaces its call at any length,
  so this shows that the server copes with the length. Only real weights can show at what length a
  model starts to do it.
controls:
  - tool-call-in-reasoning-after-long-prompt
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
