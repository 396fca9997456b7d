id: pythonic-responses-call
title: A plain call comes back on /v1/responses
model: llama-3.2-pythonic
endpoint: responses
tags: {kind: control}
request:
  input: "When does the ferry leave Visby?"
  max_output_tokens: 200
  tools:
    - type: function
      name: find_ferry
      parameters: {type: object, properties: {harbour: {type: string}}, required: [harbour]}
script:
  - {calls: [{name: find_ferry, arguments: {harbour: Visby}}]}
expect:
  tool_calls: [{name: find_ferry, arguments: {harbour: Visby}}]
