id: step-3-empty-arguments
title: A call with no arguments is streamed with an empty object
model: step-3
tags: {kind: arguments-corrupted, harm: wrong value, input: plausible}
notes: >-
  `Step3ToolParser.extract_tool_calls_streaming` (`vllm/tool_parsers/step3_tool_parser.py`) sends the arguments only
  if there are some. The client is left with an empty string, which is not JSON, where a plain reply has `{}`.
  `granite-20b-fc` and `internlm` do the same. `hermes-empty-arguments` is this mistake in the Hermes parser.
waive: {usage: This parser counts no reasoning tokens. That is another fault.}
request:
  messages: [{role: user, content: "What time is it?"}]
  max_tokens: 200
  tools:
    - type: function
      function:
        name: get_time
        description: Get the time.
        parameters: {type: object, properties: {zone: {type: string}}}
script:
  - {reasoning: I need the clock., calls: [{name: get_time, arguments: {}}]}
expect:
  tool_calls: [{name: get_time, arguments: {}}]
controls:
  - id: step-3-empty-arguments-control
    title: A call with an argument is streamed whole
    model: step-3
    waive: {usage: This parser counts no reasoning tokens. That is another fault.}
    request:
      messages: [{role: user, content: "What time is it?"}]
      max_tokens: 200
      tools:
        - type: function
          function:
            name: get_time
            description: Get the time.
            parameters: {type: object, properties: {zone: {type: string}}}
    script:
      - {reasoning: I need the clock., calls: [{name: get_time, arguments: {zone: CET}}]}
    expect:
      tool_calls: [{name: get_time, arguments: {zone: CET}}]
