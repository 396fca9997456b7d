id: completions-grammar-chat-thinking-on
title: A chat grammar starts after the reasoning
upstream: vllm-project/vllm#57726
model: glm
notes: >-
  Control. A fix for completions must leave the reasoning of a chat request unconstrained.
request:
  messages:
    - {role: user, content: "When did Apollo 11 land on the Moon?"}
  max_tokens: 64
  structured_outputs:
    grammar: |
      root ::= year "-" month "-" day
      year ::= [0-9] [0-9] [0-9] [0-9]
      month ::= "0" [1-9] | "1" [0-2]
      day ::= "0" [1-9] | [12] [0-9] | "3" [01]
bends: true
script:
  - 'It was in July 1969.</think>It landed on 20 July 1969.'
  - 'It was in July 1969.</think>1969-07-20'
  - '1969-07-20'
expect:
  finish_reason: stop
  content: "1969-07-20"
  reasoning: It was in July 1969.
