id: apertus-closer-piece-in-content
title: No piece of the marker that closes the calls is streamed as content
model: apertus
tags: {kind: marker-leaks, harm: cosmetic, input: plausible}
notes: >-
  `ApertusToolParser._extract_streaming` (`vllm/tool_parsers/apertus_tool_parser.py`) finds the delta by counting its
  length back from the end of `current_text`. While a part of the closing marker is held back, the delta lacks that
  part and `current_text` has it, so letters of the marker become content. A short stop text splits the marker in this
  way.
request:
  messages: [{role: user, content: "What is the weather in Oslo?"}]
  max_tokens: 200
  stop: ["###"]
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
  - id: apertus-closer-piece-in-content-control
    title: The call comes back when there is no stop text
    model: apertus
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
