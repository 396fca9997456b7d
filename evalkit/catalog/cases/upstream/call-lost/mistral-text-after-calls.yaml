id: mistral-text-after-calls
title: Text after the list of calls does not lose them
upstream: vllm-project/vllm#40531
model: mistral-nemo
tags: {kind: call-lost}
notes: >-
  A parser that reads all that follows the marker as one JSON value fails on the extra text.
controls: [mistral-call]
waive:
  stream_parity: &apart Whether the extra text is kept is another matter; see deepseek-v3-text-after-calls.
  lost: *apart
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
  - "[TOOL_CALLS][{\"name\": \"get_weather\", \"arguments\": {\"city\": \"Oslo\"}}]\nI will check."
expect:
  finish_reason: tool_calls
  tool_calls: [{name: get_weather, arguments: {city: Oslo}}]
