id: completions-grammar-closed-think
title: A completions request obeys its grammar after a closed reasoning block
upstream: vllm-project/vllm#57726
model: glm
endpoint: completions
notes: >-
  Control. The prompt ends its own reasoning block, which opens the gate: the endpoint, grammar
  and script all work.
request:
  prompt: "When did Apollo 11 land on the Moon?<think></think>"
  max_tokens: 64
  structured_outputs:
    grammar: |
      root ::= year "-" month "-" day
      year ::= [0-9] [0-9] [0-9] [0-9]
      month ::= "0" [1-9] | "1" [0-2]
      day ::= "0" [1-9] | [12] [0-9] | "3" [01]
script:
  - 'It landed on 20 July 1969.'
  - '1969-07-20'
expect:
  finish_reason: stop
  content: "1969-07-20"
