id: stop-text-outruns-tool-parser
title: A stop text that is never written does not lose a streamed call
upstream: vllm-project/vllm#36830
model: mistral-nemo
tags: {kind: call-lost, harm: wrong value, input: plausible}
notes: >-
  A stop text makes text lag behind token ids. For tokenizers before v11, `MistralParser.extract_tool_calls_streaming`
  (`vllm/parser/mistral.py`) starts the call at the opener's id, and feeds the opener's late text to its JSON parser.
  The tool parsers `deepseek_v3`, `deepseek_v31`, `hy_v3` and `hy_v4` also take an id as proof that its text has come.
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
  - id: stop-text-outruns-tool-parser-control
    title: The call comes back when there is no stop text
    model: mistral-nemo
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
