id: hermes-empty-arguments
title: Empty arguments are streamed as an empty object
upstream: vllm-project/vllm#28806
model: qwen3
tags: {kind: streaming-differs}
notes: >-
  A stream that sends no arguments leaves the client with text that is not JSON.
controls: [hermes-call]
request:
  messages: [{role: user, content: "What time is it?"}]
  max_tokens: 128
  tools:
    - type: function
      function: {name: get_time, description: Get the time., parameters: {type: object, properties: {}}}
script:
  - {reasoning: A tool will do it., calls: [{name: get_time, arguments: {}}]}
expect:
  finish_reason: tool_calls
  tool_calls: [{name: get_time, arguments: {}}]
