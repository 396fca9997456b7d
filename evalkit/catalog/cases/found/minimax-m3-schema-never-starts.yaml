id: minimax-m3-schema-never-starts
title: A schema holds on MiniMax M3's answer with thinking enabled
upstream: vllm-project/vllm#51230
model: minimax-m3
tags: {kind: grammar-not-enforced, harm: wrong value, input: plausible}
notes: >-
  `is_reasoning_end_streaming` (`vllm/reasoning/minimax_m3_reasoning_parser.py`) returns false while a flag is set
  that only the parsing of a stream clears. The scheduler's parser parses no stream, so the grammar never starts.
request:
  messages: [{role: user, content: "When does the ferry leave Visby?"}]
  max_tokens: 200
  response_format:
    type: json_schema
    json_schema: {name: sailing, schema: {type: object, properties: {hour: {type: integer}}, required: [hour]}}
script:
  - {reasoning: Check the timetable., content: It leaves at noon.}
  - {reasoning: Check the timetable., content: '{"hour": 12}'}
expect:
  content: {json: {hour: 12}}
controls:
  - id: minimax-m3-willing-json
    title: A willing model's JSON comes back
    model: minimax-m3
    request:
      messages: [{role: user, content: "When does the ferry leave Visby?"}]
      max_tokens: 200
      response_format:
        type: json_schema
        json_schema: {name: sailing, schema: {type: object, properties: {hour: {type: integer}}, required: [hour]}}
    script:
      - {reasoning: Check the timetable., content: '{"hour": 12}'}
    expect:
      content: {json: {hour: 12}}
