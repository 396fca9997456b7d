id: responses-hy4-flat-tool
title: Hy4's parser reads a tool of the Responses API
model: hy4
endpoint: responses
tags: {kind: crash, harm: crash, input: plausible}
notes: >-
  `_tools_to_plain` (`vllm/tool_parsers/hy_v4_tool_parser.py`) reads `tool.function`, which only chat's tools have, so
  each request to /v1/responses with a function tool gets status 500. Four more parsers have the mistake in their own
  code, and meet it once the model calls: Dots (`_tool_schema`, `_known_tool_names`), Step 3 (`_cast_arguments`) and
  InternLM2 (`extract_tool_calls`) fail too, and Hy3 (`_get_arg_schema`) catches the error and loses the call.
  `responses-glm-flat-tool` is GLM's copy, which is fixed.
request:
  input: "When does the ferry leave Visby?"
  max_output_tokens: 200
  tools:
    - type: function
      name: find_ferry
      description: Read the timetable.
      parameters: {type: object, properties: {harbour: {type: string}}, required: [harbour]}
script:
  - {reasoning: Check the timetable., calls: [{name: find_ferry, arguments: {harbour: Visby}}]}
expect:
  tool_calls: [{name: find_ferry, arguments: {harbour: Visby}}]
controls:
  - id: hy4-chat-call
    title: The same call comes back on chat
    model: hy4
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
      - {reasoning: Check the timetable., calls: [{name: find_ferry, arguments: {harbour: Visby}}]}
    expect:
      tool_calls: [{name: find_ferry, arguments: {harbour: Visby}}]
