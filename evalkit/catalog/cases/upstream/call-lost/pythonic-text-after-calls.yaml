id: pythonic-text-after-calls
title: Text after the list of calls does not lose them
upstream: vllm-project/vllm#56840
model: llama-3.2-pythonic
tags: {kind: call-lost}
notes: >-
  A plain reply must parse as one Python list from end to end, and otherwise comes back as text. A stream has sent the
  call by then.
controls: [pythonic-call]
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
  - "[find_ferry(harbour='Visby')] One moment."
expect:
  tool_calls: [{name: find_ferry, arguments: {harbour: Visby}}]
