id: olmo-3-answer-shares-last-delta
title: An answer that shares the last delta with the end of reasoning is streamed
upstream: vllm-project/vllm#48160
model: olmo-3-think
tags: {kind: streaming-differs}
notes: >-
  The parser sends the reasoning and keeps what follows the closing tag for the next delta. Nothing empties its buffer
  at the end.
controls: [olmo-3-think-answer]
deltas: [2, 100]
waive:
  usage: Later releases count no reasoning tokens for this parser, which is another fault.
request:
  messages: [{role: user, content: "When does the ferry leave Visby?"}]
  max_tokens: 200
script:
  - "Check the timetable.</think>It leaves at noon."
expect:
  reasoning: Check the timetable.
  content: It leaves at noon.
