id: deepseek-v4-held-text
title: Text that ends like the start of a marker is still streamed
upstream: vllm-project/vllm#41240
model: deepseek-v4-flash
tags: {kind: streaming-differs}
notes: >-
  The parser holds back the last character in case a marker follows, and must let it go when the turn
  ends.
controls: [deepseek-v4-answer]
request:
  messages: [{role: user, content: "Which sign goes between 2 and 3?"}]
  max_tokens: 128
  tools:
    - type: function
      function:
        name: get_weather
        description: Get the forecast.
        parameters: {type: object, properties: {city: {type: string}}, required: [city]}
script:
  - {reasoning: Two is less., content: "It is 2 <"}
expect:
  finish_reason: stop
  content: "It is 2 <"
