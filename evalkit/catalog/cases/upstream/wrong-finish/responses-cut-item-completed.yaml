id: responses-cut-item-completed
title: A message that the token limit cuts has the status incomplete
upstream: vllm-project/vllm#57998
model: qwen3-coder
endpoint: responses
tags: {kind: wrong-finish}
notes: >-
  Each output item is built with the status completed, whatever ended it. Only the response around it says incomplete.
controls: [qwen3-coder-responses-answer]
cut_after: It leaves at
request:
  input: "When does the ferry leave Visby?"
  max_output_tokens: 200
script:
  - {reasoning: Check the timetable., content: It leaves at noon.}
expect:
  finish_reason: length
  fields: {output.1.status: incomplete}
