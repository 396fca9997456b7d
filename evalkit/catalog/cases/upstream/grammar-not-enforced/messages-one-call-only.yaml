id: messages-one-call-only
title: disable_parallel_tool_use leaves one call
upstream: vllm-project/vllm#52021
model: qwen3-coder
endpoint: messages
tags: {kind: grammar-not-enforced}
notes: >-
  The request's model has no such field, so it is dropped, and the chat request behind it allows several calls.
controls: [qwen3-coder-messages-call]
request:
  messages: [{role: user, content: "When do the ferries leave Visby and Kiel?"}]
  max_tokens: 200
  tools:
    - {name: find_ferry, input_schema: {type: object, properties: {harbour: {type: string}}, required: [harbour]}}
  tool_choice: {type: auto, disable_parallel_tool_use: true}
script:
  - reasoning: Check the timetable.
    calls: [{name: find_ferry, arguments: {harbour: Visby}}, {name: find_ferry, arguments: {harbour: Kiel}}]
  - {reasoning: Check the timetable., calls: [{name: find_ferry, arguments: {harbour: Visby}}]}
expect:
  tool_calls: [{name: find_ferry, arguments: {harbour: Visby}}]
