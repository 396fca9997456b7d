id: gpt-oss-responses-shows-hidden-reasoning
title: include_reasoning off hides gpt-oss's reasoning on /v1/responses
upstream: vllm-project/vllm#56428
model: gpt-oss
endpoint: responses
tags: {kind: wrong-field, harm: wrong value, input: plausible, thread: near}
notes: >-
  The Harmony branch of `responses_full_generator` and `_process_harmony_streaming_events`
  (`vllm/entrypoints/openai/responses/serving.py`) never read `include_reasoning`, so the client gets the reasoning
  that it asked to have left out. The branches for other families read it, as does chat for gpt-oss.
request:
  input: "When does the ferry leave Visby?"
  max_output_tokens: 200
  include_reasoning: false
script:
  - {reasoning: Check the timetable., content: It leaves at noon.}
expect:
  reasoning: null
  content: It leaves at noon.
controls:
  - id: gpt-oss-chat-hidden-reasoning
    title: On chat the reasoning is hidden
    model: gpt-oss
    request:
      messages: [{role: user, content: "When does the ferry leave Visby?"}]
      max_tokens: 200
      include_reasoning: false
    script:
      - {reasoning: Check the timetable., content: It leaves at noon.}
    expect:
      reasoning: null
      content: It leaves at noon.
