id: gpt-oss-channel-in-name
title: A channel marker straight after a function's name stays out of the name
upstream: vllm-project/vllm#35906
model: gpt-oss
endpoint: responses
tags: {kind: marker-leaks}
notes: >-
  The model repeats the channel after the recipient, with no space between them.
controls: [gpt-oss-responses-call]
request:
  input: "What is the weather in Oslo?"
  max_output_tokens: 128
  tools:
    - type: function
      name: get_weather
      description: Get the forecast.
      parameters: {type: object, properties: {city: {type: string}}, required: [city]}
script:
  - - "<|channel|>analysis<|message|>Look it up.<|end|><|start|>assistant<|channel|>commentary"
    - ' to=functions.get_weather<|channel|>commentary<|message|>{"city": "Oslo"}<|call|>'
expect:
  finish_reason: tool_calls
  tool_calls: [{name: get_weather, arguments: {city: Oslo}}]
