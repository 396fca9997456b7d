id: pythonic-two-calls
title: Two calls come back as two calls
model: llama-3.2-pythonic
tags: {kind: control}
request:
  messages: [{role: user, content: "When do the ferries leave Visby and Kiel?"}]
  max_tokens: 200
  tools:
    - type: function
      function:
        name: find_ferry
        description: Look up a sailing.
        parameters: {type: object, properties: {harbour: {type: string}}, required: [harbour]}
script:
  - {calls: [{name: find_ferry, arguments: {harbour: Visby}}, {name: find_ferry, arguments: {harbour: Kiel}}]}
expect:
  tool_calls: [{name: find_ferry, arguments: {harbour: Visby}}, {name: find_ferry, arguments: {harbour: Kiel}}]
