id: xlam-brace-in-string
title: A brace inside a string does not end the streamed arguments
model: xlam-qwen
tags: {kind: arguments-corrupted, harm: wrong value, input: plausible}
notes: >-
  `xLAMToolParser.extract_tool_calls_streaming` (`vllm/tool_parsers/xlam_tool_parser.py`) finds the arguments with a
  pattern that counts braces, also those in strings. A lone closing brace cuts the arguments there, and braces nested
  too deep leave them empty. `hunyuan_a13b` has the same pattern; `hunyuan-deep-arguments` shows its limit on depth.
request:
  messages: [{role: user, content: "Find where the callbacks end."}]
  max_tokens: 200
  tools:
    - type: function
      function:
        name: search_code
        description: Search the source.
        parameters: {type: object, properties: {text: {type: string}}, required: [text]}
script:
  - {calls: [{name: search_code, arguments: {text: "});"}}]}
expect:
  tool_calls: [{name: search_code, arguments: {text: "});"}}]
controls:
  - id: xlam-brace-in-string-control
    title: A string with no brace is streamed whole
    model: xlam-qwen
    request:
      messages: [{role: user, content: "Find where the callbacks end."}]
      max_tokens: 200
      tools:
        - type: function
          function:
            name: search_code
            description: Search the source.
            parameters: {type: object, properties: {text: {type: string}}, required: [text]}
    script:
      - {calls: [{name: search_code, arguments: {text: ");"}}]}
    expect:
      tool_calls: [{name: search_code, arguments: {text: ");"}}]
