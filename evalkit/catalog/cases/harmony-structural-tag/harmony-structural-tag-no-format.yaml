id: harmony-structural-tag-no-format
title: A Harmony turn splits into reasoning and content
model: gpt-oss
notes: >-
  Control. The first script line of harmony-structural-tag, with no response format.
request:
  messages:
    - {role: user, content: "Name two primary colours."}
  max_tokens: 128
script:
  - '<|channel|>analysis<|message|>Pick two.<|end|><|start|>assistant<|channel|>final<|message|>{"colours": ["red", "blue"]}'
expect:
  finish_reason: stop
  reasoning: Pick two.
  content: {json: {colours: [red, blue]}}
