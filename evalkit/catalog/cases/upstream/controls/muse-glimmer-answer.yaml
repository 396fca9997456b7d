id: muse-glimmer-answer
title: A plain answer comes back as content
model: muse-glimmer
tags: {kind: control}
waive:
  usage: Later releases count no reasoning tokens for this parser, which is another fault.
request:
  messages: [{role: user, content: "When does the ferry leave Visby?"}]
  max_tokens: 200
script:
  - {reasoning: Check the timetable., content: It leaves at noon.}
expect:
  reasoning: Check the timetable.
  content: It leaves at noon.
