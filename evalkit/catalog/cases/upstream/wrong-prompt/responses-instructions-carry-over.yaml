id: responses-instructions-carry-over
title: Instructions do not carry over through previous_response_id
upstream: vllm-project/vllm#37727
model: qwen3-coder
endpoint: responses
tags: {kind: wrong-prompt}
notes: >-
  The instructions are stored as a system message of the conversation, so the next request gets them beside its own.
controls: [qwen3-coder-responses-answer]
steps:
  - request:
      input: "When does the ferry leave Visby?"
      max_output_tokens: 200
      instructions: Answer like a pirate.
    script:
      - {reasoning: Check the timetable., content: "At noon, matey."}
  - continues: previous_response_id
    user: "And from Kiel?"
    request:
      instructions: Answer like a clerk.
    script:
      - {reasoning: Check the timetable., content: It leaves at noon.}
    expect:
      prompt: {contains: like a clerk, excludes: like a pirate}
