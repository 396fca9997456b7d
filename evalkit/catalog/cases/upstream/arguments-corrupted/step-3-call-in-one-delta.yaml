id: step-3-call-in-one-delta
title: Arguments survive when a delta holds the whole call
upstream: vllm-project/vllm#55082
model: step-3
tags: {kind: arguments-corrupted}
notes: >-
  The parser returns as soon as it has sent the name, and leaves the arguments for a later delta.
controls: [step-3-call]
deltas: [8, 200]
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
  - {reasoning: Check the timetable., calls: [{name: find_ferry, arguments: {harbour: Visby}}]}
expect:
  tool_calls: [{name: find_ferry, arguments: {harbour: Visby}}]
