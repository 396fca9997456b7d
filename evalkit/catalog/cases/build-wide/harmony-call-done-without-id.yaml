id: harmony-call-done-without-id
title: A streamed gpt-oss call is done under the id that it was added with
model: gpt-oss
endpoint: responses
tags: {kind: protocol}
notes: >-
  `emit_function_call_done_events` in vllm/entrypoints/openai/responses/streaming_events.py gives the item an
  `item_id` in place of its `id`, which stays null.
build_wide:
  versions: ">=0.17,<0.24"
  check: protocol
  kind: replaced
  place: '^response\.output_item\.done: item\.id of a function_call$'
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
