id: messages-key-header
title: The Messages endpoint takes a key in x-api-key
upstream: vllm-project/vllm#51572
model: qwen3-coder
tags: {kind: wrong-field}
notes: >-
  Anthropic's clients send their key in that header alone. The server's key here is the placeholder itself.
controls: [qwen3-coder-answer]
endpoint: messages
options: {api-key: "${API_KEY}"}
headers: {x-api-key: "${API_KEY}"}
request:
  messages: [{role: user, content: Name a Baltic island.}]
  max_tokens: 100
script:
  - {reasoning: One of the big ones., content: Gotland.}
