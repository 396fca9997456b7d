id: strict-call-whitespace-runaway
title: White space inside a strict call with no parameters is bounded
upstream: vllm-project/vllm#50989
model: qwen3-coder
tags: {kind: runaway}
notes: >-
  The model writes tabs where parameters would go, for as long as the grammar lets it. Releases with
  no grammar for strict tools fail too.
controls: [qwen3-coder-strict-call]
request:
  messages: [{role: user, content: "What time is it?"}]
  max_tokens: 128
  tools:
    - type: function
      function: {name: get_time, description: Get the time., strict: true, parameters: {type: object, properties: {}}}
script:
  - ["Ask the clock.\n</think>\n\n<tool_call>\n<function=get_time>\n", {repeat: "\t"}]
  - "Ask the clock.\n</think>\n\n<tool_call>\n<function=get_time>\n</function>\n</tool_call>"
  - "Ask the clock.\n</think>\n\n<tool_call>\n<function=get_time>\n\n</function>\n</tool_call>"
expect:
  finish_reason: tool_calls
  tool_calls: [{name: get_time, arguments: {}}]
