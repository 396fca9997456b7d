id: gpt-oss-empty-item-not-streamed
title: The last event of a gpt-oss stream lists only items that were streamed
upstream: vllm-project/vllm#48274
model: gpt-oss
endpoint: responses
tags: {kind: streaming-differs, harm: broken stream, input: contrived}
notes: >-
  An item is announced with its first delta, and `emit_previous_item_done_events`
  (`vllm/entrypoints/openai/responses/streaming_events.py`) skips one that had none. A message that the token limit
  cuts just after its header is in `response.incomplete` all the same.
request:
  input: "When does the ferry leave Visby?"
  max_output_tokens: 200
script:
  - {reasoning: Check the timetable., content: It leaves at noon.}
cut_after: "final<|message|>"
controls:
  - id: gpt-oss-responses-uncut
    title: With no limit each item is streamed
    model: gpt-oss
    endpoint: responses
    request:
      input: "When does the ferry leave Visby?"
      max_output_tokens: 200
    script:
      - {reasoning: Check the timetable., content: It leaves at noon.}
    expect:
      content: It leaves at noon.
