id: drafts-required-call
title: A forced call survives a step that also ends the reasoning
upstream: vllm-project/vllm#44006
model: qwen3-coder
tags: {kind: speculation}
notes: >-
  One step holds the last of the reasoning, its end, and the start of the call. A server that feeds
  the whole step to the call's grammar fails the request, and one that misses the end of the reasoning
  never starts that grammar. #46149 reports the same for GLM.
controls: [qwen3-coder-required-with-drafts]
spec: 7
drafts: {place: {token: reasoning_end, slot: 3}}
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
  - "Three and four make seven, so that is the answer.</think><tool_call>\n<function=get_weather>\n<parameter=city>\nOslo\n</parameter>\n</function>\n</tool_call>"
  - "Three and four make seven, so that is the answer.</think>\n\n<tool_call>\n<function=get_weather>\n<parameter=city>\nOslo\n</parameter>\n</function>\n</tool_call>"
  - 'Three and four make seven, so that is the answer.</think>[{"name": "get_weather", "parameters": {"city": "Oslo"}}]'
  - "Three and four make seven, so that is the answer.</think><tool_call>\n<function=<tool_call>\n<function=get_weather>\n<parameter=city>\nOslo\n</parameter>\n</function>\n</tool_call>"
expect:
  finish_reason: tool_calls
  tool_calls: [{name: get_weather, arguments: {city: Oslo}}]
