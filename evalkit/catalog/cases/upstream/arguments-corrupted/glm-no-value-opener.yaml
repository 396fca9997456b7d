id: glm-no-value-opener
title: A value whose opening marker is missing is not dropped
upstream: vllm-project/vllm#49248
model: glm-4.7
tags: {kind: arguments-corrupted}
notes: >-
  The call otherwise comes back with no arguments and no error. Where a grammar forbids the slip, the
  model writes the second line.
controls: [glm-call]
request:
  messages: [{role: user, content: "What is the weather in Oslo?"}]
  max_tokens: 128
  tools:
    - type: function
      function:
        name: get_weather
        description: Get the forecast.
        parameters: {type: object, properties: {city: {type: string}}, required: [city]}
script:
  - "Look it up.</think><tool_call>get_weather<arg_key>city</arg_key>Oslo</arg_value></tool_call>"
  - "Look it up.</think><tool_call>get_weather<arg_key>city</arg_key><arg_value>Oslo</arg_value></tool_call>"
expect:
  finish_reason: tool_calls
  tool_calls: [{name: get_weather, arguments: {city: Oslo}}]
