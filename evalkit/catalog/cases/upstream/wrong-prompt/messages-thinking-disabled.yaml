id: messages-thinking-disabled
title: Thinking of the type disabled closes the reasoning block in the prompt
upstream: vllm-project/vllm#53058
model: qwen3-coder
endpoint: messages
tags: {kind: wrong-prompt}
notes: >-
  The request's model has no thinking field, so the template never hears of it and opens the block as usual.
controls: [qwen3-coder-messages-answer]
request:
  messages: [{role: user, content: "When does the ferry leave Visby?"}]
  max_tokens: 200
  thinking: {type: disabled}
script:
  - It leaves at noon.
expect:
  prompt: {matches: '</think>\s*$'}
  content: It leaves at noon.
