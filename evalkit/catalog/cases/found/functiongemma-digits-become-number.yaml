id: functiongemma-digits-become-number
title: A string of digits stays a string
model: functiongemma
tags: {kind: arguments-corrupted, harm: wrong value, input: plausible}
notes: >-
  `_decode_escaped` (`vllm/tool_parsers/functiongemma_tool_parser.py`) reads the text between two `<escape>` markers
  as JSON where it can, and never looks at the schema. A postal code or an id that is declared as a string comes back
  as a number. This is the parser's own copy of the mistake in `muse-glimmer-digits-become-number`.
controls: [functiongemma-call]
request:
  messages:
    - {role: system, content: You report the weather.}
    - {role: user, content: "What is the weather at 90210?"}
  max_tokens: 200
  tools:
    - type: function
      function:
        name: get_weather
        description: Get the forecast.
        parameters:
          type: object
          properties: {zip_code: {type: string}}
          required: [zip_code]
script:
  - "<start_function_call>call:get_weather{zip_code:<escape>90210<escape>}<end_function_call>"
expect:
  finish_reason: tool_calls
  tool_calls: [{name: get_weather, arguments: {zip_code: "90210"}}]
