id: deepseek-v3.2-developer-message
title: DeepSeek V3.2 answers a request with a developer message
model: deepseek-v3.2
tags: {kind: crash, harm: crash, input: plausible}
notes: >-
  With thinking on, `encode_messages` (`vllm/tokenizers/deepseek_v32_encoding.py`) drops the developer messages before
  the last user's, and then loops over as many messages as there were before. Codex starts each conversation with such
  a message.
waive: &waived
  usage: This parser counts no reasoning tokens, which is another fault.
  prompt: The encoder leaves the message out on purpose, which `deepseek-v4-developer-message-lost` is about.
request:
  messages:
    - {role: developer, content: Be brief.}
    - &question {role: user, content: "When does the ferry leave Visby?"}
  max_tokens: 200
  chat_template_kwargs: {thinking: true}
script: &script
  - Check the timetable.</think>It leaves at noon.
expect:
  content: It leaves at noon.
controls:
  - id: deepseek-v3.2-system-message
    title: With a system message in its place, it answers
    model: deepseek-v3.2
    request:
      messages: [{role: system, content: Be brief.}, *question]
      max_tokens: 200
      chat_template_kwargs: {thinking: true}
    waive: *waived
    script: *script
    expect:
      content: It leaves at noon.
