id: messages-stop-sequence
title: A reply that a stop text ends says so, and names the text
upstream: vllm-project/vllm#45807
model: qwen3-coder
endpoint: messages
tags: {kind: wrong-finish}
notes: >-
  The endpoint maps the chat reply's finish reason alone, and leaves out the matched text that comes with it. A client
  reads end_turn, as if the model had finished.
controls: [qwen3-coder-messages-answer]
request:
  messages: [{role: user, content: "When does the ferry leave Visby?"}]
  max_tokens: 200
  stop_sequences: [OVER]
script:
  - {reasoning: Check the timetable., content: It leaves at noon. OVER and out.}
expect:
  fields: {stop_reason: stop_sequence, stop_sequence: OVER}
