id: responses-null-parallel-calls
title: parallel_tool_calls may be null on /v1/responses
upstream: vllm-project/vllm#48098
model: qwen3-coder
endpoint: responses
tags: {kind: crash}
notes: >-
  The request allows null, and the response, which repeats the value, does not. vLLM fails to build its own reply.
controls: [qwen3-coder-responses-answer]
request:
  input: "When does the ferry leave Visby?"
  max_output_tokens: 200
  parallel_tool_calls: null
script:
  - {reasoning: Check the timetable., content: It leaves at noon.}
expect:
  content: It leaves at noon.
