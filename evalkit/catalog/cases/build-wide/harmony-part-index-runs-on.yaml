id: harmony-part-index-runs-on
title: The parts of each streamed gpt-oss item are numbered from 0
model: gpt-oss
endpoint: responses
tags: {kind: protocol}
notes: >-
  `StreamingState.reset_for_new_item` in vllm/entrypoints/openai/responses/streaming_events.py keeps
  `current_content_index`, so the first part of a message that follows reasoning has the index 1.
build_wide:
  versions: ">=0.17,<0.25"
  check: protocol
  kind: misnumbered
  place: '^response\.content_part\.added: content_index$'
  subject: parts of a message
request:
  input: Say hello.
  max_output_tokens: 128
script:
  - {reasoning: A greeting will do., content: Hello there.}
