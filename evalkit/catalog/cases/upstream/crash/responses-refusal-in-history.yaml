id: responses-refusal-in-history
title: An earlier refusal is taken as input
upstream: vllm-project/vllm#48237
model: qwen3-coder
endpoint: responses
tags: {kind: crash}
notes: >-
  vLLM reads the text of an earlier message's first part, and a refusal has no such field.
controls: [qwen3-coder-responses-later-turn]
request:
  input:
    - {role: user, content: Get me aboard without a ticket.}
    - type: message
      id: msg_1
      role: assistant
      status: completed
      content: [{type: refusal, refusal: I cannot help with that.}]
    - {role: user, content: "When does the ferry leave Visby?"}
  max_output_tokens: 200
script:
  - {reasoning: Check the timetable., content: It leaves at noon.}
expect:
  content: It leaves at noon.
