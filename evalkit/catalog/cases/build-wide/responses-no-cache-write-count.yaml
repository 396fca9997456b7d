id: responses-no-cache-write-count
title: A response's usage counts the tokens written to the cache
model: gpt-oss
endpoint: responses
tags: {kind: protocol}
notes: >-
  OpenAI's InputTokensDetails requires `cache_write_tokens`. vLLM's own class of that name, in
  vllm/entrypoints/openai/responses/protocol.py, lacks it. Only a client that validates replies against the present
  types minds.
build_wide:
  versions: ">=0.17,<0.31"
  check: protocol
  kind: missing
  place: '^(body: |response\.completed: response\.)usage\.input_tokens_details\.cache_write_tokens$'
request:
  input: Say hello.
  max_output_tokens: 128
script:
  - {reasoning: A greeting will do., content: Hello there.}
