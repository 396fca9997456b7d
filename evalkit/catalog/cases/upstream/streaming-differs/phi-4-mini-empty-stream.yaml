id: phi-4-mini-empty-stream
title: An answer is streamed when tools are offered
upstream: vllm-project/vllm#49028
model: phi-4-mini
tags: {kind: streaming-differs}
notes: >-
  The parser's streaming method returns nothing for every delta, so a stream has neither text nor calls.
controls: [phi-4-mini-answer-without-calls]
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
  - {content: It leaves at noon.}
expect:
  content: It leaves at noon.
