id: deepseek-v4-answer
title: A plain answer comes back as content
model: deepseek-v4
tags: {kind: control}
request:
  messages: [{role: user, content: Say hello.}]
  max_tokens: 128
script:
  - {reasoning: A greeting will do., content: Hello there.}
expect:
  finish_reason: stop
  reasoning: A greeting will do.
  content: Hello there.
  tool_calls: []
