id: dots-indentation-stripped
title: The indentation of a string argument is kept
model: dots
tags: {kind: arguments-corrupted, harm: wrong value, input: plausible, doubt: the spelling is guessed}
notes: >-
  `_parse_xml_invoke` (`vllm/tool_parsers/dots_tool_parser.py`) strips all white space from each value. At most one
  line break on each side is markup, so an edit tool gets code whose first line has lost its indentation. This is the
  parser's own copy of the mistake in `step-3-indentation-stripped`.
request:
  messages: [{role: user, content: "End the function with a return."}]
  max_tokens: 200
  tools:
    - type: function
      function:
        name: append_line
        description: Add a line to the open file.
        parameters:
          type: object
          properties: {line: {type: string}}
          required: [line]
script:
  - - "A tool will do it.\n</think>\n\n<dots_function_call>\n<invoke name=\"append_line\">\n"
    - "<parameter name=\"line\">\n    return total\n</parameter>\n</invoke>\n</dots_function_call>"
expect:
  finish_reason: tool_calls
  tool_calls: [{name: append_line, arguments: {line: "    return total"}}]
controls:
  - id: dots-indentation-stripped-control
    title: A line with no indentation comes back
    model: dots
    request:
      messages: [{role: user, content: "End the function with a return."}]
      max_tokens: 200
      tools:
        - type: function
          function:
            name: append_line
            description: Add a line to the open file.
            parameters:
              type: object
              properties: {line: {type: string}}
              required: [line]
    script:
      - - "A tool will do it.\n</think>\n\n<dots_function_call>\n<invoke name=\"append_line\">\n"
        - "<parameter name=\"line\">\nreturn total\n</parameter>\n</invoke>\n</dots_function_call>"
    expect:
      finish_reason: tool_calls
      tool_calls: [{name: append_line, arguments: {line: "return total"}}]
