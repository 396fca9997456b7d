id: functiongemma-tools-need-system-message
title: FunctionGemma's prompt lists the tools when there is no system message
model: functiongemma
tags: {kind: wrong-prompt, harm: wrong value, input: plausible}
notes: >-
  vLLM's `examples/tool_chat_template_functiongemma.jinja` writes the tools only inside a system or developer message.
  With neither, the request succeeds and the model never learns of them.
request:
  messages: [{role: user, content: "When does the ferry leave Visby?"}]
  max_tokens: 200
  tools:
    - type: function
      function:
        name: find_ferry
        description: Read the timetable.
        parameters: {type: object, properties: {harbour: {type: string}}, required: [harbour]}
script:
  - {calls: [{name: find_ferry, arguments: {harbour: Visby}}]}
expect:
  prompt: {contains: find_ferry}
controls:
  - id: functiongemma-tools-with-system-message
    title: With a system message the tools are listed
    model: functiongemma
    request:
      messages:
        - {role: system, content: Be brief.}
        - {role: user, content: "When does the ferry leave Visby?"}
      max_tokens: 200
      tools:
        - type: function
          function:
            name: find_ferry
            description: Read the timetable.
            parameters: {type: object, properties: {harbour: {type: string}}, required: [harbour]}
    script:
      - {calls: [{name: find_ferry, arguments: {harbour: Visby}}]}
    expect:
      prompt: {contains: find_ferry}
