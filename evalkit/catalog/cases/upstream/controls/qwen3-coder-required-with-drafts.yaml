id: qwen3-coder-required-with-drafts
title: tool_choice required gives a call under speculation when there is no reasoning
model: qwen3-coder
tags: {kind: control}
spec: 7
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
  chat_template_kwargs: {enable_thinking: false}
script:
  - "<tool_call>\n<function=get_weather>\n<parameter=city>\nOslo\n</parameter>\n</function>\n</tool_call>"
  - '[{"name": "get_weather", "parameters": {"city": "Oslo"}}]'
expect:
  finish_reason: tool_calls
  tool_calls: [{name: get_weather, arguments: {city: Oslo}}]
