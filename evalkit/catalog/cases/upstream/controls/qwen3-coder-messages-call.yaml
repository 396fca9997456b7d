id: qwen3-coder-messages-call
title: A plain call comes back on /v1/messages
model: qwen3-coder
endpoint: messages
tags: {kind: control}
request:
  messages: [{role: user, content: "When does the ferry leave Visby?"}]
  max_tokens: 200
  tools:
    - {name: find_ferry, input_schema: {type: object, properties: {harbour: {type: string}}, required: [harbour]}}
script:
  - {reasoning: Check the timetable., calls: [{name: find_ferry, arguments: {harbour: Visby}}]}
expect:
  tool_calls: [{name: find_ferry, arguments: {harbour: Visby}}]
  finish_reason: tool_calls
