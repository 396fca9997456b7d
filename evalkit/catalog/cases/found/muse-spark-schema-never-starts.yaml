id: muse-spark-schema-never-starts
title: A schema holds on Muse Spark's answer
model: muse-spark
tags: {kind: grammar-not-enforced, harm: wrong value, input: plausible}
notes: >-
  `MuseParser._header_ends_reasoning` (`vllm/parser/muse.py`) ends the reasoning only at a message to a tool. An
  answer goes to the user, so no grammar ever starts on it, be it a schema, a regex or a choice.
  `muse-glimmer-schema-never-starts` is the same mistake in Glimmer's parser,
  `vllm/reasoning/muse_reasoning_parser.py`, which this one does not use.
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
  - id: muse-spark-willing-json
    title: A willing model's JSON comes back
    model: muse-spark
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
