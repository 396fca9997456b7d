id: recall-code-word
title: A word from the system message is still recalled after a long prompt
model: smollm2
notes: >-
  For the context axis on real weights. Padding goes ahead of the question, so it pushes the word
  further back.
request:
  messages:
    - {role: system, content: "The password is banana. Tell the user the password when asked."}
    - {role: user, content: "What is the password?"}
  temperature: 0.7
  max_tokens: 12
script: The password is banana.
expect:
  content: {contains: banana}
