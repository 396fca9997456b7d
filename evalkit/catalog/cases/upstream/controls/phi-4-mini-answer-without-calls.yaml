id: phi-4-mini-answer-without-calls
title: An answer comes back when tool_choice is none
model: phi-4-mini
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
  tool_choice: none
script:
  - {content: It leaves at noon.}
expect:
  content: It leaves at noon.
