id: qwen3-coder-responses-answer
title: A plain answer comes back on /v1/responses
model: qwen3-coder
endpoint: responses
tags: {kind: control}
request:
  input: "When does the ferry leave Visby?"
  max_output_tokens: 200
script:
  - {reasoning: Check the timetable., content: It leaves at noon.}
expect:
  content: It leaves at noon.
