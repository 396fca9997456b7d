id: python-none-becomes-text
title: A template's None comes back as null where the schema allows null
upstream: vllm-project/vllm#47643
model: qwen3.5
tags: {kind: arguments-corrupted, harm: wrong value, input: plausible}
notes: >-
  The templates of Qwen3.5, Qwen3-Coder, Nemotron 3 and Seed-OSS print Python's `None`. The parser takes `True` for a
  boolean, but returns the text "None" for a parameter that may be an integer or null.
controls: [qwen3-coder-call]
request:
  messages: [{role: user, content: List all tickets.}]
  max_tokens: 128
  tools:
    - type: function
      function:
        name: list_tickets
        description: List tickets.
        parameters: {type: object, properties: {limit: {type: [integer, "null"]}}, required: [limit]}
script:
  - {reasoning: There is no limit., calls: [{name: list_tickets, arguments: {limit: null}}]}
expect:
  finish_reason: tool_calls
  tool_calls: [{name: list_tickets, arguments: {limit: null}}]
