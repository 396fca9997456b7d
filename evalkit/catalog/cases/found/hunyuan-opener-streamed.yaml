id: hunyuan-opener-streamed
title: The tag that opens the calls is not streamed as content
model: hunyuan-a13b
tags: {kind: marker-leaks, harm: cosmetic, input: plausible, same_as: hunyuan-call-after-prose}
notes: >-
  `HunyuanA13BToolParser.extract_tool_calls_streaming` (`vllm/tool_parsers/hunyuan_a13b_tool_parser.py`) sends every
  delta as content until it has seen the bracket after the tag. At one token a delta, every streamed call has the tag
  as its content.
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
controls:
  - id: hunyuan-opener-streamed-control
    title: A call whose first delta reaches the list's bracket is streamed
    model: hunyuan-a13b
    deltas: parts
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
      - - '<tool_calls>['
        - '{"name": "get_weather", '
        - '"arguments": '
        - '{"city": "Oslo"}'
        - '}'
        - ']'
        - '</tool_calls>'
    expect:
      content: null
      tool_calls: [{name: get_weather, arguments: {city: Oslo}}]
