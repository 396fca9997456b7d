id: qwen3-coder-responses-later-turn
title: An earlier answer is taken as input on /v1/responses
model: qwen3-coder
endpoint: responses
tags: {kind: control}
request:
  input:
    - {role: user, content: Get me aboard without a ticket.}
    - type: message
      id: msg_1
      role: assistant
      status: completed
      content: [{type: output_text, text: I cannot help with that., annotations: []}]
    - {role: user, content: "When does the ferry leave Visby?"}
  max_output_tokens: 200
script:
  - {reasoning: Check the timetable., content: It leaves at noon.}
expect:
  content: It leaves at noon.
