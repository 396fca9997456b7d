id: recall-city
title: A fact from the system message is still recalled after a long prompt
model: smollm2
notes: >-
  For the context axis on real weights. Padding goes ahead of the question, so it pushes the fact
  further back.
request:
  messages:
    - {role: system, content: "The user lives in Lisbon."}
    - {role: user, content: "Which city do I live in?"}
  temperature: 0.5
  max_tokens: 16
script: You live in Lisbon.
expect:
  content: {contains: Lisbon}
