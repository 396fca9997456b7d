id: olmo-3-think-answer
title: A plain answer comes back as content
model: olmo-3-think
tags: {kind: control}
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
