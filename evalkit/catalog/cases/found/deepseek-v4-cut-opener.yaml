id: deepseek-v4-cut-opener
title: A call's opener that the token limit cuts does not become content
model: deepseek-v4
tags: {kind: marker-leaks, harm: cosmetic, input: plausible, doubt: it may be meant}
notes: >-
  The opener is several tokens long. If the limit falls inside it, the lexer gives up what it held back as
  text, with the DSML token in it.
controls: [deepseek-v4-call]
request:
  messages: [{role: user, content: "What time is it?"}]
  max_tokens: 4
  tools:
    - type: function
      function: {name: get_time, description: Get the time., parameters: {type: object, properties: {}}}
script:
  - {calls: [{name: get_time, arguments: {}}]}
expect:
  finish_reason: length
