id: xlam-argument-called-name
title: An argument called name does not start a second call
upstream: vllm-project/vllm#49535
model: xlam-qwen
tags: {kind: streaming-differs}
notes: >-
  The stream's parser counts calls by the key name, at any depth. The argument's value becomes a further tool.
controls: [xlam-call]
request:
  messages: [{role: user, content: Book a seat for Ingrid.}]
  max_tokens: 200
  tools:
    - type: function
      function:
        name: book_seat
        description: Book a seat.
        parameters: {type: object, properties: {name: {type: string}}, required: [name]}
script:
  - {calls: [{name: book_seat, arguments: {name: Ingrid}}]}
expect:
  tool_calls: [{name: book_seat, arguments: {name: Ingrid}}]
