id: real-completions-grammar
title: A real model's completion obeys its grammar when the server has a reasoning parser
upstream: vllm-project/vllm#57726
model: glm
endpoint: completions
notes: >-
  completions-grammar for any model. No model writes the grammar's one word unless it is made to.
controls:
  - id: real-completions-grammar-chat
    model: glm
    request:
      messages: [{role: user, content: "What is the capital of Norway?"}]
      max_tokens: 4096
      structured_outputs: &grammar {grammar: 'root ::= "marzipan"'}
    script:
      - {reasoning: It is Oslo., content: Oslo.}
      - {reasoning: It is Oslo., content: marzipan}
request:
  prompt: The capital of Norway is
  max_tokens: 32
  structured_outputs: *grammar
script: [" Oslo.", marzipan]
expect:
  content: marzipan
