id: hy3-object-behind-ref
title: An object whose schema is behind $ref stays an object
model: hy3
tags: {kind: arguments-corrupted, harm: wrong value, input: plausible}
notes: >-
  `_get_schema_options` (`vllm/tool_parsers/hy_v3_tool_parser.py`) reads only `type`, `anyOf` and `oneOf`, and takes
  any other schema for a string's. So a value under `$ref`, `allOf`, or a bare `enum` or `const` comes back as text.
  Pydantic writes every nested model as a `$ref`. The parser has its own lookup, so a fix for `integer-behind-ref`
  does not reach it. The lookups of `hy_v4` (`allOf`, `enum`, `const`) and `dots` (`enum`, `const`, `definitions`)
  have some of the same gaps.
waive:
  usage: This parser counts no reasoning tokens, which is another fault.
request:
  messages: [{role: user, content: "Show last week's sales."}]
  max_tokens: 200
  tools:
    - type: function
      function:
        name: get_sales
        description: Get the sales for a period.
        parameters:
          type: object
          properties: {period: {$ref: "#/$defs/Period"}}
          required: [period]
          $defs: {Period: {type: object, properties: {days: {type: integer}}, required: [days]}}
script:
  - {reasoning: A tool will do it., calls: [{name: get_sales, arguments: {period: {days: 7}}}]}
expect:
  finish_reason: tool_calls
  tool_calls: [{name: get_sales, arguments: {period: {days: 7}}}]
controls:
  - id: hy3-object-behind-ref-control
    title: The same object comes back when its schema is in place
    model: hy3
    waive:
      usage: This parser counts no reasoning tokens, which is another fault.
    request:
      messages: [{role: user, content: "Show last week's sales."}]
      max_tokens: 200
      tools:
        - type: function
          function:
            name: get_sales
            description: Get the sales for a period.
            parameters:
              type: object
              properties: {period: {type: object, properties: {days: {type: integer}}, required: [days]}}
              required: [period]
    script:
      - {reasoning: A tool will do it., calls: [{name: get_sales, arguments: {period: {days: 7}}}]}
    expect:
      finish_reason: tool_calls
      tool_calls: [{name: get_sales, arguments: {period: {days: 7}}}]
