id: kimi-k2-second-turn
title: Reasoning is told from the answer in a second turn
upstream: vllm-project/vllm#32490
model: kimi-k2
tags: {kind: marker-leaks, harm: broken stream, input: plausible}
notes: >-
  Kimi K2 Thinking's template writes an empty think block into earlier turns, and leaves the model to open the
  new one. `vllm/parser/kimi_k2.py` names no `turn_boundary_tokens`, so `is_reasoning_end` takes the earlier
  block for this turn's, and the stream sends the reasoning as content. A template that opens the block itself
  is not affected.
controls: [kimi-k2-answer]
request:
  messages:
    - {role: user, content: "What is the weather?"}
    - {role: assistant, content: "Where?"}
    - {role: user, content: In Oslo.}
  max_tokens: 128
script:
  - {reasoning: Let me see., content: It is sunny.}
expect:
  finish_reason: stop
  reasoning: Let me see.
  content: It is sunny.
