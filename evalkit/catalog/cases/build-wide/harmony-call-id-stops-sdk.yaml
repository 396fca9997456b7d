id: harmony-call-id-stops-sdk
title: OpenAI's client reads a streamed gpt-oss call
model: gpt-oss
endpoint: responses
tags: {kind: protocol}
notes: >-
  What harmony-call-done-without-id does to `responses.stream()`: it refuses an item whose id has changed. The item
  comes from `emit_function_call_done_events` in vllm/entrypoints/openai/responses/streaming_events.py.
build_wide:
  versions: ">=0.17,<0.24"
  check: sdk
  kind: raises
  error: ^Completed output item identity changed
request:
  input: What is the weather in Oslo?
  max_output_tokens: 128
  tools:
    - type: function
      name: get_weather
      description: Get the forecast for a city.
      parameters: {type: object, properties: {city: {type: string}}, required: [city]}
script:
  - {reasoning: I need the forecast., calls: [{name: get_weather, arguments: {city: Oslo}}]}
