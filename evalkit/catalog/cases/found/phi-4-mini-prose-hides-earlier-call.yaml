id: phi-4-mini-prose-hides-earlier-call
title: An earlier call stays in Phi-4-mini's prompt when prose came with it
model: phi-4-mini
tags: {kind: wrong-prompt, harm: wrong value, input: plausible}
notes: >-
  vLLM's `examples/tool_chat_template_phi4_mini.jinja` writes a message's `tool_calls` in an `elif` after its
  `content`. A turn with both loses its calls, and the model reads a result for a call that it never made.
  `tool_choice: none` only keeps `phi-4-mini-empty-stream` out of this case.
request:
  messages:
    - {role: user, content: "When does the next ferry leave?"}
    - role: assistant
      content: I will look.
      tool_calls: [{id: call00001, type: function, function: {name: find_ferry, arguments: '{"harbour": "Visby"}'}}]
    - {role: tool, tool_call_id: call00001, content: At noon.}
  max_tokens: 200
  tool_choice: none
  tools:
    - type: function
      function:
        name: find_ferry
        description: Read the timetable.
        parameters: {type: object, properties: {harbour: {type: string}}, required: [harbour]}
script:
  - {content: It leaves at noon.}
expect:
  prompt: {contains: Visby}
controls:
  - id: phi-4-mini-earlier-call
    title: With no prose the call stays
    model: phi-4-mini
    request:
      messages:
        - {role: user, content: "When does the next ferry leave?"}
        - role: assistant
          content: null
          tool_calls: [{id: call00001, type: function, function: {name: find_ferry, arguments: '{"harbour": "Visby"}'}}]
        - {role: tool, tool_call_id: call00001, content: At noon.}
      max_tokens: 200
      tool_choice: none
      tools:
        - type: function
          function:
            name: find_ferry
            description: Read the timetable.
            parameters: {type: object, properties: {harbour: {type: string}}, required: [harbour]}
    script:
      - {content: It leaves at noon.}
    expect:
      prompt: {contains: Visby}
