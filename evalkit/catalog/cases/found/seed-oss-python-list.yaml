id: seed-oss-python-list
title: A list that the template prints as Python comes back as a list
model: seed-oss
tags: {kind: arguments-corrupted, harm: wrong value, input: plausible}
notes: Seed-OSS's template prints lists and objects with single quotes. The parser reads only JSON, and returns the text.
rust_notes: >-
  Seed-OSS's template writes lists and objects as Python prints them. `rust/src/parser/src/tool/parameters.rs:322`
  reads only JSON, so the value stays text against its schema.
controls: [qwen3-coder-call]
request:
  messages: [{role: user, content: Compare Oslo and Lima.}]
  max_tokens: 128
  tools:
    - type: function
      function:
        name: compare
        description: Compare cities.
        parameters:
          type: object
          properties: {cities: {type: array, items: {type: string}}}
          required: [cities]
script:
  - {reasoning: A tool will do it., calls: [{name: compare, arguments: {cities: [Oslo, Lima]}}]}
expect:
  finish_reason: tool_calls
  tool_calls: [{name: compare, arguments: {cities: [Oslo, Lima]}}]
