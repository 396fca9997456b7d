id: gigachat-call-in-one-delta
title: A call that arrives in one delta with the text before it is streamed
upstream: vllm-project/vllm#47907
model: gigachat-3.1
tags: {kind: call-lost}
notes: >-
  The parser does one step a delta: text, then the name, then the arguments. What is left when the deltas run out is
  lost.
controls: [gigachat-call]
deltas: [100]
request:
  messages: [{role: user, content: "When does the ferry leave Visby?"}]
  max_tokens: 200
  tools:
    - type: function
      function:
        name: find_ferry
        description: Look up a sailing.
        parameters: {type: object, properties: {harbour: {type: string}}, required: [harbour]}
script:
  - {content: One moment., calls: [{name: find_ferry, arguments: {harbour: Visby}}]}
expect:
  tool_calls: [{name: find_ferry, arguments: {harbour: Visby}}]
