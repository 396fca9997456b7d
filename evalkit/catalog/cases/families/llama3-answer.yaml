id: llama3-answer
title: A plain answer comes back as content
model: llama3
tags: {kind: control}
request:
  messages: [{role: user, content: Say hello.}]
  max_tokens: 128
script:
  - {content: Hello there.}
expect:
  finish_reason: stop
  content: Hello there.
  tool_calls: []
