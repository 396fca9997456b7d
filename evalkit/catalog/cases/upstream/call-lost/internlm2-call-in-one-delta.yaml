id: internlm2-call-in-one-delta
title: A call that arrives in one delta with the text before it is streamed
upstream: vllm-project/vllm#48347
model: internlm2
tags: {kind: call-lost}
notes: >-
  The parser sends the text and leaves the call for the next delta, and none comes.
controls: [internlm2-call]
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
