id: completions-grammar-chat-thinking-off
title: A chat grammar starts at once when thinking is off
upstream: vllm-project/vllm#57726
model: glm
notes: >-
  Control. The template closes the reasoning block, so the first token is constrained.
request:
  messages:
    - {role: user, content: "When did Apollo 11 land on the Moon?"}
  max_tokens: 64
  chat_template_kwargs: {enable_thinking: false}
  structured_outputs:
    grammar: |
      root ::= year "-" month "-" day
      year ::= [0-9] [0-9] [0-9] [0-9]
      month ::= "0" [1-9] | "1" [0-2]
      day ::= "0" [1-9] | [12] [0-9] | "3" [01]
bends: true
script:
  - 'It landed on 20 July 1969.'
  - '1969-07-20'
expect:
  finish_reason: stop
  content: "1969-07-20"
  reasoning: null
