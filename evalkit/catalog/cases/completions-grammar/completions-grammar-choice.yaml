id: completions-grammar-choice
title: A completions request obeys a choice
upstream: vllm-project/vllm#57726
model: glm
endpoint: completions
notes: >-
  A choice waits behind the same gate as a grammar.
controls:
  - completions-grammar-closed-think
  - completions-grammar-chat-thinking-on
  - completions-grammar-chat-thinking-off
request:
  prompt: "Review: a fine film. Sentiment:"
  max_tokens: 64
  structured_outputs:
    choice: [positive, negative]
script:
  - 'The reviewer liked it.'
  - 'positive'
expect:
  finish_reason: stop
  content: positive
