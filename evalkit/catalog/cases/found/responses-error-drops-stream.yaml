id: responses-error-drops-stream
title: A stream on /v1/responses that fails says why
upstream: vllm-project/vllm#49308
model: qwen3-coder
endpoint: responses
tags: {kind: streaming-differs, harm: broken stream, input: plausible}
notes: >-
  `responses_stream_generator` (`vllm/entrypoints/openai/responses/serving.py`) catches only `GenerationError`. Any
  other error, from a parser or from a schema with a reference to nothing, closes the connection after
  `response.in_progress` with no event.
request:
  input: "When does the ferry leave Visby?"
  max_output_tokens: 200
  text:
    format:
      type: json_schema
      name: sailing
      schema: {type: object, properties: {hour: {$ref: "#/$defs/Hour"}}}
script:
  - {reasoning: Check the timetable., content: It leaves at noon.}
expect:
  status: 400
controls:
  - id: chat-error-in-stream
    title: On chat the stream holds the error
    model: qwen3-coder
    request:
      messages: [{role: user, content: "When does the ferry leave Visby?"}]
      max_tokens: 200
      response_format:
        type: json_schema
        json_schema:
          name: sailing
          schema: {type: object, properties: {hour: {$ref: "#/$defs/Hour"}}}
    script:
      - {reasoning: Check the timetable., content: It leaves at noon.}
    expect:
      status: 400
