id: responses-ids-change-at-the-end
title: The items in response.completed have the ids that they were streamed with
model: gpt-oss
endpoint: responses
tags: {kind: protocol}
notes: >-
  `responses_stream_generator` in vllm/entrypoints/openai/responses/serving.py makes the last event by calling
  `responses_full_generator`, which parses the output again and draws new ids. A call's `call_id` changes too.
build_wide:
  versions: ">=0.17,<0.32"
  check: protocol
  kind: replaced
  place: '^response\.completed: response\.output\[\]\.(id|call_id) of a '
request:
  input: Say hello.
  max_output_tokens: 128
script:
  - {reasoning: A greeting will do., content: Hello there.}
