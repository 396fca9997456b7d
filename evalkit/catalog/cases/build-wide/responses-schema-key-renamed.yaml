id: responses-schema-key-renamed
title: A response repeats the request's schema under the key `schema`
model: gpt-oss
endpoint: responses
tags: {kind: protocol}
notes: >-
  vllm/entrypoints/openai/responses/api_router.py writes the response without `by_alias`, so the key goes out under
  its Python name, `schema_`.
build_wide:
  versions: ">=0.17,<0.20"
  check: protocol
  kind: missing
  place: '^(body: |response\.\w+: response\.)text\.format\.schema$'
request:
  input: Name a city.
  max_output_tokens: 128
  text:
    format:
      type: json_schema
      name: place
      schema: {type: object, properties: {city: {type: string}}, required: [city]}
script:
  - {reasoning: Any will do., content: '{"city": "Oslo"}'}
