id: responses-call-id-changes-in-sdk
title: OpenAI's client ends with the call id that was streamed
model: gpt-oss
endpoint: responses
tags: {kind: protocol}
notes: >-
  What responses-ids-change-at-the-end does to `responses.stream()`: its final response has another `call_id` than its
  events had. The new one comes from `responses_full_generator` in vllm/entrypoints/openai/responses/serving.py.
build_wide:
  versions: ">=0.17,<0.32"
  check: sdk
  kind: disagrees
  subject: a call's id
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
