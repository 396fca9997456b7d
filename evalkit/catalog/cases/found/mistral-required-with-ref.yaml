id: mistral-required-with-ref
title: A required call is allowed a schema with $defs
model: mistral
tags: {kind: call-lost, harm: crash, input: plausible}
notes: >-
  `_build_guided_schema_pre_v11` (`vllm/parser/mistral.py`) nests each tool's schema in a list's and leaves
  `$defs` where it was, so the references point at nothing and the request is refused. It is used for
  tokenizers before version 11.
controls: [mistral-call]
request:
  messages: [{role: user, content: Set the unit.}]
  max_tokens: 128
  tool_choice: required
  tools:
    - type: function
      function:
        name: set_unit
        description: Set the unit.
        parameters:
          type: object
          properties: {unit: {$ref: "#/$defs/Unit"}}
          required: [unit]
          $defs: {Unit: {type: string}}
script:
  - {calls: [{name: set_unit, arguments: {unit: celsius}}]}
  - '[{"name": "set_unit", "arguments": {"unit": "celsius"}}]'
  - '[{"name": "set_unit", "parameters": {"unit": "celsius"}}]'
expect:
  finish_reason: tool_calls
  tool_calls: [{name: set_unit, arguments: {unit: celsius}}]
