id: hunyuan-call-after-prose
title: A call that follows prose is streamed as a call
model: hunyuan-a13b
tags: {kind: call-lost, harm: wrong value, input: plausible}
notes: >-
  `HunyuanA13BToolParser.extract_tool_calls_streaming` (`vllm/tool_parsers/hunyuan_a13b_tool_parser.py`) looks for the
  opening tag only at the start of the text. After prose the whole call is streamed as content, while a plain reply
  has both. The template asks for no prose beside a call, but writes it there in earlier turns. The streaming code of
  `olmo3` and `granite-20b-fc` makes the same test.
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
  - - 'I will check.'
    - '<tool_calls>['
    - '{"name": "get_weather", '
    - '"arguments": '
    - '{"city": "Oslo"}'
    - '}'
    - ']'
    - '</tool_calls>'
expect:
  content: I will check.
  tool_calls: [{name: get_weather, arguments: {city: Oslo}}]
controls:
  - id: hunyuan-call-after-prose-control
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
