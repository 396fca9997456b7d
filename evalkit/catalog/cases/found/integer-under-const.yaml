id: integer-under-const
title: An integer under const stays an integer
upstream: vllm-project/vllm#47557
model: kimi-k2
tags: {kind: arguments-corrupted, harm: wrong value, input: plausible}
notes: >-
  `extract_types_from_schema` (`vllm/tool_parsers/utils.py`) reads a type from `enum` but not from `const`,
  and falls back to a string. The model wrote valid JSON, and the server makes it break the schema.
controls: [kimi-k2-call]
request:
  messages: [{role: user, content: Use version 2.}]
  max_tokens: 128
  tools:
    - type: function
      function:
        name: set_version
        description: Set the version.
        parameters:
          type: object
          properties: {version: {const: 2}}
          required: [version]
script:
  - {reasoning: A tool will do it., calls: [{name: set_version, arguments: {version: 2}}]}
expect:
  finish_reason: tool_calls
  tool_calls: [{name: set_version, arguments: {version: 2}}]
