id: functiongemma-hyphen-in-name
title: A tool with a hyphen in its name can be called
upstream: vllm-project/vllm#57950
model: functiongemma
tags: {kind: call-lost}
notes: >-
  The pattern for a plain reply allows only letters, digits and underscores in a name. A stream finds the call by other
  means.
controls: [functiongemma-call]
request:
  messages:
    - {role: system, content: You sell ferry tickets.}
    - {role: user, content: "When does the ferry leave Visby?"}
  max_tokens: 200
  tools:
    - type: function
      function:
        name: find-ferry
        description: Look up a sailing.
        parameters: {type: object, properties: {harbour: {type: string}}, required: [harbour]}
script:
  - {calls: [{name: find-ferry, arguments: {harbour: Visby}}]}
expect:
  tool_calls: [{name: find-ferry, arguments: {harbour: Visby}}]
