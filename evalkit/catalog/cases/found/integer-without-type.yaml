id: integer-without-type
title: An integer whose schema names no type stays an integer
upstream: vllm-project/vllm#47557
model: deepseek-v4
tags: {kind: arguments-corrupted, harm: wrong value, input: plausible}
notes: >-
  The model says that the value is not a string. `extract_types_from_schema` (`vllm/tool_parsers/utils.py`)
  takes a schema with no type for a string's, and the value is converted to one.
controls: [deepseek-v4-call]
request:
  messages: [{role: user, content: Store 7.}]
  max_tokens: 128
  tools:
    - type: function
      function:
        name: store
        description: Store a value.
        parameters:
          type: object
          properties: {value: {description: Any JSON value.}}
          required: [value]
script:
  - {reasoning: A tool will do it., calls: [{name: store, arguments: {value: 7}}]}
expect:
  finish_reason: tool_calls
  tool_calls: [{name: store, arguments: {value: 7}}]
