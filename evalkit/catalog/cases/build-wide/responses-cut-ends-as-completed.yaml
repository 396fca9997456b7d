id: responses-cut-ends-as-completed
title: A stream that the token limit cuts ends with response.incomplete
model: glm
endpoint: responses
tags: {kind: protocol}
notes: >-
  `responses_stream_generator` in vllm/entrypoints/openai/responses/serving.py always ends with
  `response.completed`, even when the response in it has the status `incomplete`.
build_wide:
  versions: ">=0.17,<0.33"
  check: protocol
  place: '^response\.completed: response\.status$'
  subject: ^incomplete$
request:
  input: Count to ten.
  max_output_tokens: 6
  chat_template_kwargs: {enable_thinking: false}
script:
  - {content: "One, two, three, four, five, six, seven, eight, nine, ten."}
