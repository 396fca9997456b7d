id: xlam-call-after-empty-arguments
title: A call keeps its arguments after one that has none
upstream: vllm-project/vllm#47954
model: xlam-qwen
tags: {kind: arguments-corrupted}
notes: >-
  The stream's parser looks for empty arguments anywhere in the text, and applies what it finds to the current call.
controls: [xlam-call]
request:
  messages: [{role: user, content: "Can I still catch the ferry from Visby?"}]
  max_tokens: 200
  tools:
    - type: function
      function: {name: read_clock, description: Tell the time., parameters: {type: object, properties: {}}}
    - type: function
      function:
        name: find_ferry
        description: Look up a sailing.
        parameters: {type: object, properties: {harbour: {type: string}}, required: [harbour]}
script:
  - {calls: [{name: read_clock, arguments: {}}, {name: find_ferry, arguments: {harbour: Visby}}]}
expect:
  tool_calls: [{name: read_clock, arguments: {}}, {name: find_ferry, arguments: {harbour: Visby}}]
