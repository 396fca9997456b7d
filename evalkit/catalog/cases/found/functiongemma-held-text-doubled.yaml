id: functiongemma-held-text-doubled
title: Arguments are streamed whole when a call's closing marker spans two deltas
model: functiongemma
tags: {kind: arguments-corrupted, harm: wrong value, input: plausible}
notes: >-
  `FunctionGemmaToolParser.extract_tool_calls_streaming` (`vllm/tool_parsers/functiongemma_tool_parser.py`) holds back
  the start of a marker, then adds it to `previous_text`, which has it already. The doubled text no longer matches a
  call, so the closing brace is never sent. A stop text splits the marker in this way. A string that ends like the
  start of a marker gets that end twice. `gemma4-html-doubled` is the same mistake in Gemma 4's old parser.
waive: {prompt: The template leaves the tool's name out. That is another fault.}
request:
  messages: [{role: user, content: "What is the weather in Oslo?"}]
  max_tokens: 200
  stop: ["\nObservation:"]
  tools:
    - type: function
      function:
        name: get_weather
        description: Get the forecast.
        parameters: {type: object, properties: {city: {type: string}}, required: [city]}
script:
  - {calls: [{name: get_weather, arguments: {city: Oslo}}]}
expect:
  content: null
  tool_calls: [{name: get_weather, arguments: {city: Oslo}}]
controls:
  - id: functiongemma-held-text-doubled-control
    title: The call comes back when there is no stop text
    model: functiongemma
    waive: {prompt: The template leaves the tool's name out. That is another fault.}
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
      - {calls: [{name: get_weather, arguments: {city: Oslo}}]}
    expect:
      content: null
      tool_calls: [{name: get_weather, arguments: {city: Oslo}}]
