id: qwen3-coder-messages-answer
title: A plain answer comes back on /v1/messages
model: qwen3-coder
endpoint: messages
tags: {kind: control}
request:
  messages: [{role: user, content: "When does the ferry leave Visby?"}]
  max_tokens: 200
script:
  - {reasoning: Check the timetable., content: It leaves at noon.}
expect:
  content: It leaves at noon.
