id: completions-grammar
title: A completions request obeys its grammar when the server has a reasoning parser
upstream: vllm-project/vllm#57726
model: glm
endpoint: completions
notes: >-
  The prompt is plain text, so no reasoning block is open and none will end. The model would
  rather answer in prose, and writes the date only if the grammar makes it. A server that waits
  for the end of reasoning never turns the grammar on.
rust_notes: >-
  `rust/src/server/src/routes/openai/completions/convert.rs:219` leaves `reasoning_ended` unset. With a reasoning
  parser the engine then waits for an end of reasoning, which a raw completion never has.
controls:
  - completions-grammar-closed-think
  - completions-grammar-chat-thinking-on
  - completions-grammar-chat-thinking-off
request:
  prompt: "When did Apollo 11 land on the Moon?"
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
