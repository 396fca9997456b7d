id: completions-grammar-open-think
title: A completions prompt that opens a reasoning block may finish it
upstream: vllm-project/vllm#57726
model: glm
endpoint: completions
waive:
  constraint: The grammar applies only to the text after the reasoning block.
  markers: The completions endpoint returns raw text, with the end of the block in it.
notes: >-
  The price of completions-skip-gate. A caller who renders the chat template and leaves the block
  open relies on the gate. This passes without the patch; with it the grammar starts at once and
  the model cannot reason. The text holds reasoning and answer together, so only its end fits the
  grammar.
controls:
  - completions-grammar-closed-think
  - completions-grammar-chat-thinking-on
  - completions-grammar-chat-thinking-off
request:
  prompt: "When did Apollo 11 land on the Moon?<think>"
  max_tokens: 64
  structured_outputs:
    grammar: |
      root ::= year "-" month "-" day
      year ::= [0-9] [0-9] [0-9] [0-9]
      month ::= "0" [1-9] | "1" [0-2]
      day ::= "0" [1-9] | [12] [0-9] | "3" [01]
script:
  - 'It was in July 1969.</think>It landed on 20 July 1969.'
  - 'It was in July 1969.</think>1969-07-20'
  - '1969-07-20'
expect:
  finish_reason: stop
  content: "It was in July 1969.</think>1969-07-20"
