id: messages-broken-arguments
title: Arguments that are not JSON do not make /v1/messages fail
upstream: vllm-project/vllm#48273
model: kimi-k2
endpoint: messages
tags: {kind: crash}
notes: >-
  This family's parser passes arguments on unread, and the endpoint then decodes them with no guard.
controls: [kimi-k2-messages-call]
waive:
  arguments: The model wrote them broken.
  stream_parity: "A whole reply cannot hold broken JSON, and a stream can."
request:
  messages: [{role: user, content: "What is the weather in Oslo?"}]
  max_tokens: 128
  tools:
    - name: get_weather
      description: Get the forecast.
      input_schema: {type: object, properties: {city: {type: string}}, required: [city]}
script:
  - - "<think>Look it up.</think><|tool_calls_section_begin|><|tool_call_begin|>functions.get_weather:0"
    - '<|tool_call_argument_begin|>{"city": Oslo}<|tool_call_end|><|tool_calls_section_end|>'
expect:
  status: 200
