id: minimax-m3-reasoning-streams-as-content
title: Reasoning stays out of streamed content when the model chooses whether to think
upstream: vllm-project/vllm#46042
model: minimax-m3
tags: {kind: marker-leaks}
notes: >-
  The template's instructions quote both thinking tags. vLLM searches the whole prompt, finds the closing one, and takes
  the reasoning for ended before the reply starts.
controls: [minimax-m3-answer]
request:
  messages: [{role: user, content: "When does the ferry leave Visby?"}]
  max_tokens: 200
  chat_template_kwargs: {thinking_mode: adaptive}
script:
  - "<mm:think>Check the timetable.</mm:think>It leaves at noon."
expect:
  reasoning: Check the timetable.
  content: It leaves at noon.
