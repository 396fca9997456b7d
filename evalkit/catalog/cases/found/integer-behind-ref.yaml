id: integer-behind-ref
title: An integer whose schema is behind $ref stays an integer
upstream: vllm-project/vllm#46924
model: qwen3-coder
tags: {kind: arguments-corrupted, harm: wrong value, input: plausible}
notes: >-
  `extract_types_from_schema` (`vllm/tool_parsers/utils.py`) does not follow `$ref`, and falls back to a
  string. Pydantic writes every enum and nested model this way.
controls: [qwen3-coder-call]
request:
  messages: [{role: user, content: Set the priority to 2.}]
  max_tokens: 128
  tools:
    - type: function
      function:
        name: set_priority
        description: Set the priority.
        parameters:
          type: object
          properties: {level: {$ref: "#/$defs/Level"}}
          required: [level]
          $defs: {Level: {type: integer}}
script:
  - {reasoning: A tool will do it., calls: [{name: set_priority, arguments: {level: 2}}]}
expect:
  finish_reason: tool_calls
  tool_calls: [{name: set_priority, arguments: {level: 2}}]
