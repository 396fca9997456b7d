id: gemma4-optional-list
title: Integers in an optional list stay integers
upstream: vllm-project/vllm#47906
model: gemma4
tags: {kind: arguments-corrupted, harm: wrong value, input: plausible}
notes: >-
  The parser leaves bare values as strings for the schema to convert, and `_coerce_value`
  (`vllm/parser/engine/parser_engine.py`) does not look for `items` or `properties` inside `anyOf`. So a fully
  typed schema meets the fault too: this one is Pydantic's for `list[int] | None`.
controls: [gemma4-call]
request:
  messages: [{role: user, content: Close tickets 3 and 4.}]
  max_tokens: 128
  tools:
    - type: function
      function:
        name: close_tickets
        description: Close tickets.
        parameters:
          type: object
          properties:
            ids: {anyOf: [{type: array, items: {type: integer}}, {type: "null"}]}
          required: [ids]
script:
  - {reasoning: A tool will do it., calls: [{name: close_tickets, arguments: {ids: [3, 4]}}]}
expect:
  finish_reason: tool_calls
  tool_calls: [{name: close_tickets, arguments: {ids: [3, 4]}}]
