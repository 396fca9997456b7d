id: hy3-null-becomes-text
title: A null for an optional string stays null
model: hy3
tags: {kind: arguments-corrupted, harm: wrong value, input: plausible}
notes: >-
  `_get_types` (`vllm/tool_parsers/hy_v3_tool_parser.py`) removes `null` from a schema's types, so `_parse_value` sees
  a plain string and returns the text "null". The schema is Pydantic's for `str | None`. The `hy_v4` parser and the
  shared `coerce_to_schema_type` both return null here.
waive:
  usage: This parser counts no reasoning tokens, which is another fault.
request:
  messages: [{role: user, content: "Unassign the ticket."}]
  max_tokens: 200
  tools:
    - type: function
      function:
        name: assign_ticket
        description: Assign the ticket to a user, or with null to nobody.
        parameters:
          type: object
          properties: {user: {anyOf: [{type: string}, {type: "null"}]}}
          required: [user]
script:
  - {reasoning: A tool will do it., calls: [{name: assign_ticket, arguments: {user: null}}]}
expect:
  finish_reason: tool_calls
  tool_calls: [{name: assign_ticket, arguments: {user: null}}]
controls:
  - id: hy3-null-becomes-text-control
    title: A null for an optional integer stays null
    model: hy3
    waive:
      usage: This parser counts no reasoning tokens, which is another fault.
    request:
      messages: [{role: user, content: "Unassign the ticket."}]
      max_tokens: 200
      tools:
        - type: function
          function:
            name: assign_ticket
            description: Assign the ticket to a user, or with null to nobody.
            parameters:
              type: object
              properties: {user: {anyOf: [{type: integer}, {type: "null"}]}}
              required: [user]
    script:
      - {reasoning: A tool will do it., calls: [{name: assign_ticket, arguments: {user: null}}]}
    expect:
      finish_reason: tool_calls
      tool_calls: [{name: assign_ticket, arguments: {user: null}}]
