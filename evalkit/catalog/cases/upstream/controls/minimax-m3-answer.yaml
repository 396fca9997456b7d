id: minimax-m3-answer
title: An answer comes back when the prompt opens the reasoning
model: minimax-m3
tags: {kind: control}
request:
  messages: [{role: user, content: "When does the ferry leave Visby?"}]
  max_tokens: 200
script:
  - {reasoning: Check the timetable., content: It leaves at noon.}
expect:
  reasoning: Check the timetable.
  content: It leaves at noon.
