id: muse-glimmer-schema-never-starts
title: A schema holds on an answer that follows reasoning
upstream: vllm-project/vllm#52594
model: muse-glimmer
tags: {kind: grammar-not-enforced}
notes: >-
  The parser reports the end of reasoning only when a tool's channel opens. An answer opens none, so the grammar never
  starts.
controls: [muse-glimmer-answer]
waive:
  usage: Later releases count no reasoning tokens for this parser, which is another fault.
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
