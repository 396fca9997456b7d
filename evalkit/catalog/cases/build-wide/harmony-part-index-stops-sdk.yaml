id: harmony-part-index-stops-sdk
title: OpenAI's client reads a streamed gpt-oss answer that follows reasoning
model: gpt-oss
endpoint: responses
tags: {kind: protocol}
notes: >-
  What harmony-part-index-runs-on does to `responses.stream()`: it looks up a part that the message does not have.
  The index comes from `StreamingState` in vllm/entrypoints/openai/responses/streaming_events.py.
build_wide:
  versions: ">=0.17,<0.25"
  check: sdk
  subject: ^IndexError$
  error: ^list index out of range$
request:
  input: Say hello.
  max_output_tokens: 128
script:
  - {reasoning: A greeting will do., content: Hello there.}
