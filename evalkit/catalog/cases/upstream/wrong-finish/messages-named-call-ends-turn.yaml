id: messages-named-call-ends-turn
title: A call that tool_choice names ends with tool_use
upstream: vllm-project/vllm#47598
model: qwen3-coder
endpoint: messages
tags: {kind: wrong-finish}
notes: >-
  Chat ends a named call with stop, as OpenAI does, and the endpoint turns that into end_turn. A loop that waits for
  tool_use never runs the tool.
controls: [qwen3-coder-messages-call]
request:
  messages: [{role: user, content: "When does the ferry leave Visby?"}]
  max_tokens: 200
  tools:
    - {name: find_ferry, input_schema: {type: object, properties: {harbour: {type: string}}, required: [harbour]}}
  tool_choice: {type: tool, name: find_ferry}
script:
  - {reasoning: Check the timetable., calls: [{name: find_ferry, arguments: {harbour: Visby}}]}
  - "Check the timetable.\n</think>{\"harbour\": \"Visby\"}"
expect:
  tool_calls: [{name: find_ferry, arguments: {harbour: Visby}}]
  fields: {stop_reason: tool_use}
