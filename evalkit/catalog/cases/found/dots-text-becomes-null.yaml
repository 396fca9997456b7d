id: dots-text-becomes-null
title: The word NULL in a string argument stays a string
model: dots
tags: {kind: arguments-corrupted, harm: wrong value, input: plausible, doubt: the spelling is guessed}
notes: >-
  `_convert_param_value` (`vllm/tool_parsers/dots_tool_parser.py`) returns null for that word, in capitals or not,
  before it looks at the type. A required string then breaks its schema. This is the parser's own copy of the mistake
  in `minimax-none-becomes-null`.
request:
  messages: [{role: user, content: "Find NULL in the code."}]
  max_tokens: 200
  tools:
    - type: function
      function:
        name: search_code
        description: Search the code for a text.
        parameters:
          type: object
          properties: {text: {type: string}}
          required: [text]
script:
  - - "A tool will do it.\n</think>\n\n<dots_function_call>\n<invoke name=\"search_code\">\n"
    - "<parameter name=\"text\">\nNULL\n</parameter>\n</invoke>\n</dots_function_call>"
expect:
  finish_reason: tool_calls
  tool_calls: [{name: search_code, arguments: {text: "NULL"}}]
controls:
  - id: dots-text-becomes-null-control
    title: Another word stays a string
    model: dots
    request:
      messages: [{role: user, content: "Find TODO in the code."}]
      max_tokens: 200
      tools:
        - type: function
          function:
            name: search_code
            description: Search the code for a text.
            parameters:
              type: object
              properties: {text: {type: string}}
              required: [text]
    script:
      - - "A tool will do it.\n</think>\n\n<dots_function_call>\n<invoke name=\"search_code\">\n"
        - "<parameter name=\"text\">\nTODO\n</parameter>\n</invoke>\n</dots_function_call>"
    expect:
      finish_reason: tool_calls
      tool_calls: [{name: search_code, arguments: {text: "TODO"}}]
