id: minimax-m3-list-becomes-object
title: A list inside an object with free keys stays a list
model: minimax-m3
tags: {kind: arguments-corrupted, harm: wrong value, input: plausible, doubt: a test of vLLM asks for it}
notes: >-
  The template writes a list as `<item>` elements. `_convert_element` (`vllm/parser/minimax_m3.py`) reads them as a
  list only where `_container_schema` finds an array's schema, and otherwise returns an object with the key `item`.
  That happens inside any object with free keys, such as Pydantic's `dict[str, Any]`, and under `allOf` or a bare
  `enum`.
request:
  messages: [{role: user, content: "Find the open bugs."}]
  max_tokens: 200
  tools:
    - type: function
      function:
        name: find_tickets
        description: Find tickets by any of their fields.
        parameters:
          type: object
          properties: {filter: {type: object}}
          required: [filter]
script:
  - {reasoning: A tool will do it., calls: [{name: find_tickets, arguments: {filter: {labels: [bug, open]}}}]}
expect:
  finish_reason: tool_calls
  tool_calls: [{name: find_tickets, arguments: {filter: {labels: [bug, open]}}}]
controls:
  - id: minimax-m3-list-becomes-object-control
    title: The list comes back when the schema names it
    model: minimax-m3
    request:
      messages: [{role: user, content: "Find the open bugs."}]
      max_tokens: 200
      tools:
        - type: function
          function:
            name: find_tickets
            description: Find tickets by any of their fields.
            parameters:
              type: object
              properties: {filter: {type: object, properties: {labels: {type: array, items: {type: string}}}}}
              required: [filter]
    script:
      - {reasoning: A tool will do it., calls: [{name: find_tickets, arguments: {filter: {labels: [bug, open]}}}]}
    expect:
      finish_reason: tool_calls
      tool_calls: [{name: find_tickets, arguments: {filter: {labels: [bug, open]}}}]
