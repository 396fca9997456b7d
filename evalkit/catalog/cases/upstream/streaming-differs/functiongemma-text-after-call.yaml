id: functiongemma-text-after-call
title: Text after a call comes back in both modes
upstream: vllm-project/vllm#57120
model: functiongemma
tags: {kind: streaming-differs}
notes: >-
  A plain reply keeps only the text before the first call. A stream also sends what follows it.
controls: [functiongemma-call]
request:
  messages:
    - {role: system, content: You sell ferry tickets.}
    - {role: user, content: "When does the ferry leave Visby?"}
  max_tokens: 200
  tools:
    - type: function
      function:
        name: find_ferry
        description: Look up a sailing.
        parameters: {type: object, properties: {harbour: {type: string}}, required: [harbour]}
script:
  - "<start_function_call>call:find_ferry{harbour:<escape>Visby<escape>}<end_function_call>One moment."
expect:
  tool_calls: [{name: find_ferry, arguments: {harbour: Visby}}]
  content: One moment.
