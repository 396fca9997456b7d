id: xlam-arguments-sent-twice
title: Arguments that end in the last delta are streamed once
upstream: vllm-project/vllm#51697
model: xlam-qwen
tags: {kind: arguments-corrupted}
notes: >-
  The parser keeps its own record of what it has sent. At the end of the stream vLLM reads the shared record, finds it
  empty, and sends the arguments again.
controls: [xlam-call]
deltas: [12, 100]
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
  - {calls: [{name: find_ferry, arguments: {harbour: Visby}}]}
expect:
  tool_calls: [{name: find_ferry, arguments: {harbour: Visby}}]
