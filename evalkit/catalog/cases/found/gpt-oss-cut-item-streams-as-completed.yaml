id: gpt-oss-cut-item-streams-as-completed
title: A gpt-oss message that the token limit cuts is streamed as incomplete
upstream: vllm-project/vllm#57998
model: gpt-oss
endpoint: responses
tags: {kind: wrong-finish, harm: broken stream, input: plausible}
notes: >-
  `emit_text_output_done_events` (`vllm/entrypoints/openai/responses/streaming_events.py`) always gives its item the
  status `completed`. A cut message is `completed` in `response.output_item.done` and `incomplete` in the last event.
  `responses-cut-item-completed` is the same mistake in the code for other families, which is fixed.
request:
  input: "When does the ferry leave Visby?"
  max_output_tokens: 200
script:
  - {reasoning: Check the timetable., content: It leaves at noon.}
cut_after: It leaves
controls:
  - id: gpt-oss-responses-whole-answer
    title: An answer that is not cut is streamed as it ends up
    model: gpt-oss
    endpoint: responses
    request:
      input: "When does the ferry leave Visby?"
      max_output_tokens: 200
    script:
      - {reasoning: Check the timetable., content: It leaves at noon.}
    expect:
      content: It leaves at noon.
