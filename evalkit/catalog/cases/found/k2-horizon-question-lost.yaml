id: k2-horizon-question-lost
title: The user's message reaches a template that takes only plain text
model: k2-horizon
tags: {kind: wrong-prompt, harm: wrong value, input: plausible}
notes: >-
  vLLM detects the `openai` content format for K2 Horizon's template, and turns each message into a list of parts. The
  template reads such lists only in a tool's result, and writes an empty user message.
  `--chat-template-content-format string` avoids it.
options: {chat-template-content-format: auto}
request:
  messages: [{role: user, content: "What is the capital of Norway?"}]
  max_tokens: 128
script:
  - {reasoning: That is easy., content: Oslo.}
expect:
  prompt: {contains: "What is the capital of Norway?"}
