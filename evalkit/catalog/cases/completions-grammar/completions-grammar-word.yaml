id: completions-grammar-word
title: A completions request obeys a one-word grammar
upstream: vllm-project/vllm#57726
model: glm
endpoint: completions
notes: >-
  The smallest grammar there is: any other output shows that it was never applied.
controls:
  - completions-grammar-closed-think
  - completions-grammar-chat-thinking-on
  - completions-grammar-chat-thinking-off
request:
  prompt: "Is the sky blue?"
  max_tokens: 64
  structured_outputs:
    grammar: 'root ::= "yes"'
script:
  - 'On a clear day it is.'
  - 'yes'
expect:
  finish_reason: stop
  content: "yes"
