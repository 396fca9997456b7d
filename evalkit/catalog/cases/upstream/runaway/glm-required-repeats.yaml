id: glm-required-repeats
title: tool_choice required lets GLM end its turn after a call
upstream: vllm-project/vllm#50399
model: glm-4.7
tags: {kind: runaway}
notes: >-
  GLM ends a turn of calls with <|observation|>, a stop token that is not the tokenizer's end of
  sequence. Where the grammar forbids that token, the model's next choice is the same call again. The
  last line serves releases that constrain the call to a JSON list.
controls: [glm-required]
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
script:
  - "Look it up.</think><tool_call>get_weather<arg_key>city</arg_key><arg_value>Oslo</arg_value></tool_call><|observation|>"
  - - "Look it up.</think>"
    - {repeat: "<tool_call>get_weather<arg_key>city</arg_key><arg_value>Oslo</arg_value></tool_call>"}
  - 'Look it up.</think>[{"name": "get_weather", "parameters": {"city": "Oslo"}}]'
expect:
  finish_reason: tool_calls
  tool_calls: [{name: get_weather, arguments: {city: Oslo}}]
