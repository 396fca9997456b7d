id: minicpm5-prose-before-call
title: Prose before a call comes back when the reply is not streamed
model: minicpm5
tags: {kind: streaming-differs, harm: wrong value, input: plausible, doubt: a test of vLLM asks for it}
notes: >-
  `MiniCPM5XMLToolParser.extract_tool_calls` (`vllm/tool_parsers/minicpm5xml_tool_parser.py`) collects the text around
  the calls, and returns no content if there is a call. The stream carries that text. `olmo3` drops it from a plain
  reply too.
request:
  messages: [{role: user, content: "What is the weather in Oslo?"}]
  max_tokens: 200
  tools:
    - type: function
      function:
        name: get_weather
        description: Get the forecast.
        parameters: {type: object, properties: {city: {type: string}}, required: [city]}
script:
  - {reasoning: I need the forecast., content: I will check., calls: [{name: get_weather, arguments: {city: Oslo}}]}
expect:
  content: I will check.
  tool_calls: [{name: get_weather, arguments: {city: Oslo}}]
controls:
  - id: minicpm5-prose-before-call-control
    title: A call with no prose before it is returned
    model: minicpm5
    request:
      messages: [{role: user, content: "What is the weather in Oslo?"}]
      max_tokens: 200
      tools:
        - type: function
          function:
            name: get_weather
            description: Get the forecast.
            parameters: {type: object, properties: {city: {type: string}}, required: [city]}
    script:
      - {reasoning: I need the forecast., calls: [{name: get_weather, arguments: {city: Oslo}}]}
    expect:
      tool_calls: [{name: get_weather, arguments: {city: Oslo}}]
