id: kimi-k3-unclosed-reasoning
title: A call after reasoning that was never closed is returned
upstream: vllm-project/vllm#53246
model: kimi-k3
tags: {kind: call-lost}
notes: >-
  The model runs from its reasoning into its answer, closes a response channel that it never opened,
  and writes a correct call.
controls: [kimi-k3-call]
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
  - - "I need the forecast. Let me look.<|close|>response<|sep|>"
    - '<|open|>tools<|sep|><|open|>call tool="get_weather" index="1"<|sep|><|open|>argument key="city" type="string"<|sep|>Oslo<|close|>argument<|sep|><|close|>call<|sep|><|close|>tools<|sep|><|close|>message<|sep|>'
expect:
  finish_reason: tool_calls
  tool_calls: [{name: get_weather, arguments: {city: Oslo}}]
