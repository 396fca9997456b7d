id: qwen3-coder-strict-call
title: A strict tool with no parameters can be called
model: qwen3-coder
tags: {kind: control}
request:
  messages: [{role: user, content: "What time is it?"}]
  max_tokens: 128
  tools:
    - type: function
      function: {name: get_time, description: Get the time., strict: true, parameters: {type: object, properties: {}}}
script:
  - "Ask the clock.\n</think>\n\n<tool_call>\n<function=get_time>\n</function>\n</tool_call>"
  - "Ask the clock.\n</think>\n\n<tool_call>\n<function=get_time>\n\n</function>\n</tool_call>"
expect:
  finish_reason: tool_calls
  tool_calls: [{name: get_time, arguments: {}}]
