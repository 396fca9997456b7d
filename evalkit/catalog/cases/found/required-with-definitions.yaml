id: required-with-definitions
title: A required call is allowed a schema with definitions
model: xlam-qwen
tags: {kind: crash, harm: crash, input: plausible, parsers: any}
notes: >-
  `_get_json_schema_from_tools` (`vllm/tool_parsers/utils.py`) nests each tool's schema in a list's, and moves only
  `$defs` to the new root. References into `definitions`, the name that draft 7 uses, then point at nothing, and the
  request is refused. It holds for each parser that forces a call with this JSON list, such as those of Apertus,
  FunctionGemma, Granite 3.0, Hy3, MiniCPM5 and Seed-OSS.
waive: &waived
  usage: Some of these parsers count no reasoning tokens, which is another fault.
request:
  messages: [{role: user, content: "When does the ferry leave Visby?"}]
  max_tokens: 200
  tool_choice: required
  tools:
    - type: function
      function:
        name: find_ferry
        description: Read the timetable.
        parameters:
          type: object
          properties: {harbour: {$ref: "#/definitions/Harbour"}}
          required: [harbour]
          definitions: {Harbour: {type: string, enum: [Visby, Oskarshamn]}}
script: &script
  - {reasoning: Check the timetable., calls: &calls [{name: find_ferry, arguments: {harbour: Visby}}]}
  - {reasoning: Check the timetable., content: &list '[{"name": "find_ferry", "parameters": {"harbour": "Visby"}}]'}
  - {layout: answer-only, calls: *calls}
  - {layout: answer-only, content: *list}
expect:
  tool_calls: [{name: find_ferry, arguments: {harbour: Visby}}]
controls:
  - id: xlam-required-with-defs
    title: The same schema is allowed with $defs
    model: xlam-qwen
    request:
      messages: [{role: user, content: "When does the ferry leave Visby?"}]
      max_tokens: 200
      tool_choice: required
      tools:
        - type: function
          function:
            name: find_ferry
            description: Read the timetable.
            parameters:
              type: object
              properties: {harbour: {$ref: "#/$defs/Harbour"}}
              required: [harbour]
              $defs: {Harbour: {type: string, enum: [Visby, Oskarshamn]}}
    waive: *waived
    script: *script
    expect:
      tool_calls: [{name: find_ferry, arguments: {harbour: Visby}}]
