id: internlm2-opener-in-pieces
title: A call whose opener spans several deltas is streamed
upstream: vllm-project/vllm#57490
model: internlm2
tags: {kind: call-lost}
notes: >-
  The parser sends each piece of an unfinished opener as content and moves past it, so it never finds the whole. This
  needs the opener in ordinary tokens.
controls: [internlm2-call]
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
  - - {plain: "<|action_start|>"}
    - "<|plugin|>\n{\"name\": \"find_ferry\", \"arguments\": {\"harbour\": \"Visby\"}}<|action_end|>"
expect:
  tool_calls: [{name: find_ferry, arguments: {harbour: Visby}}]
