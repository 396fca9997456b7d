id: kimi-k3-cut-marker
title: A tag that the token limit cuts does not become content
model: kimi-k3
tags: {kind: marker-leaks, harm: cosmetic, input: plausible}
notes: >-
  Kimi K3's tags are several tokens long. When the reply is not streamed, only whole tags are taken out, so
  the special token of a cut one stays in the text. The stream holds it back.
controls: [kimi-k3-answer]
request:
  messages: [{role: user, content: "What is the weather?"}]
  max_tokens: 10
script:
  - {reasoning: Let me see., content: It is sunny.}
expect:
  finish_reason: length
