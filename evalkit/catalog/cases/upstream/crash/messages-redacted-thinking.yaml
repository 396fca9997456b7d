id: messages-redacted-thinking
title: A redacted thinking block in the history is accepted
upstream: vllm-project/vllm#36992
model: qwen3-coder
endpoint: messages
tags: {kind: crash}
notes: >-
  The block's type is not among those that the request may hold, so a conversation that began on Anthropic's own models
  is refused.
controls: [qwen3-coder-messages-answer]
request:
  messages:
    - {role: user, content: "Is there a ferry from Visby?"}
    - role: assistant
      content: [{type: redacted_thinking, data: c2VhbGVk}, {type: text, text: There is one each day.}]
    - {role: user, content: "When does it leave?"}
  max_tokens: 200
script:
  - {reasoning: Check the timetable., content: It leaves at noon.}
expect:
  content: It leaves at noon.
