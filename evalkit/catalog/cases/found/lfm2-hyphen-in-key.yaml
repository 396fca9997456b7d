id: lfm2-hyphen-in-key
title: A parameter with a hyphen in its name does not lose the call
upstream: vllm-project/vllm#14474
model: lfm2.5
tags: {kind: call-lost, harm: wrong value, input: plausible, thread: near}
notes: >-
  `Lfm2ToolParser` (`vllm/tool_parsers/lfm2_tool_parser.py`) hands the call to Python's `ast.parse`, where such a name
  is a syntax error. The template writes keys as they are, and `rename_reserved_kwargs` (`vllm/tool_parsers/utils.py`)
  rescues only Python's keywords. A plain reply returns the call as text, and a stream breaks off inside the
  arguments. The `olmo3`, `pythonic` and `llama4_pythonic` parsers read keys in the same way.
request:
  messages: [{role: user, content: "Find TODO in any case."}]
  max_tokens: 200
  tools:
    - type: function
      function:
        name: grep
        description: Search the files.
        parameters:
          type: object
          properties: {pattern: {type: string}, ignore-case: {type: boolean}}
          required: [pattern]
script:
  - {reasoning: A tool will do it., calls: [{name: grep, arguments: {pattern: TODO, ignore-case: true}}]}
expect:
  finish_reason: tool_calls
  tool_calls: [{name: grep, arguments: {pattern: TODO, ignore-case: true}}]
controls:
  - id: lfm2-hyphen-in-key-control
    title: A parameter with an underscore comes back
    model: lfm2.5
    request:
      messages: [{role: user, content: "Find TODO in any case."}]
      max_tokens: 200
      tools:
        - type: function
          function:
            name: grep
            description: Search the files.
            parameters:
              type: object
              properties: {pattern: {type: string}, ignore_case: {type: boolean}}
              required: [pattern]
    script:
      - {reasoning: A tool will do it., calls: [{name: grep, arguments: {pattern: TODO, ignore_case: true}}]}
    expect:
      finish_reason: tool_calls
      tool_calls: [{name: grep, arguments: {pattern: TODO, ignore_case: true}}]
