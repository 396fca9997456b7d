id: deepseek-v4-developer-message-lost
title: A developer message reaches DeepSeek V4's prompt
upstream: vllm-project/vllm#54854
model: deepseek-v4
tags: {kind: wrong-prompt, harm: wrong value, input: plausible}
notes: >-
  With thinking on and no tools, `_drop_thinking_messages` (`vllm/tokenizers/deepseek_v4_encoding.py`) drops each
  developer message before the last user's. OpenAI's clients put their instructions there. vLLM does it on purpose, to
  match DeepSeek's own encoder. The encoders for V3.2 and V4.1 have the same rule.
request:
  messages:
    - {role: developer, content: Answer in Swedish.}
    - {role: user, content: "When does the ferry leave Visby?"}
  max_tokens: 200
script:
  - {reasoning: Check the timetable., content: It leaves at noon.}
expect:
  prompt: {contains: Answer in Swedish.}
controls:
  - id: deepseek-v4-system-message
    title: A system message reaches the prompt
    model: deepseek-v4
    request:
      messages:
        - {role: system, content: Answer in Swedish.}
        - {role: user, content: "When does the ferry leave Visby?"}
      max_tokens: 200
    script:
      - {reasoning: Check the timetable., content: It leaves at noon.}
    expect:
      prompt: {contains: Answer in Swedish.}
