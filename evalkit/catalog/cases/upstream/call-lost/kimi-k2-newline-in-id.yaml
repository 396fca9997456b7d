id: kimi-k2-newline-in-id
title: A new line before a call's id does not lose the call
upstream: vllm-project/vllm#38441
model: kimi-k2
tags: {kind: call-lost}
notes: >-
  The model puts a line break between the call's opening marker and its id.
controls: [kimi-k2-call]
request:
  messages: [{role: user, content: "What is the weather in Oslo?"}]
  max_tokens: 128
  tools:
    - type: function
      function:
        name: get_weather
        description: Get the forecast.
        parameters: {type: object, properties: {city: {type: string}}, required: [city]}
script:
  - - "<think>Look it up.</think><|tool_calls_section_begin|><|tool_call_begin|>\nfunctions.get_weather:0"
    - '<|tool_call_argument_begin|>{"city": "Oslo"}<|tool_call_end|><|tool_calls_section_end|>'
expect:
  finish_reason: tool_calls
  tool_calls: [{name: get_weather, arguments: {city: Oslo}}]
