id: responses-call-streams-as-text
title: A call is streamed as a call on /v1/responses
upstream: vllm-project/vllm#36445
model: qwen3-coder
endpoint: responses
tags: {kind: marker-leaks}
notes: >-
  Outside gpt-oss, the endpoint's stream runs only the reasoning parser. The call's markup arrives as output text.
controls: [qwen3-coder-responses-answer, qwen3-coder-call]
request:
  input: "When does the ferry leave Visby?"
  max_output_tokens: 200
  tools:
    - type: function
      name: find_ferry
      parameters: {type: object, properties: {harbour: {type: string}}, required: [harbour]}
script:
  - {reasoning: Check the timetable., calls: [{name: find_ferry, arguments: {harbour: Visby}}]}
expect:
  tool_calls: [{name: find_ferry, arguments: {harbour: Visby}}]
  content: null
