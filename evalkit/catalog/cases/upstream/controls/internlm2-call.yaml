id: internlm2-call
title: A plain call comes back as a call
model: internlm2
tags: {kind: control}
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
