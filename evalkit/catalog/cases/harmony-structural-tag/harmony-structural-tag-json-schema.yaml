id: harmony-structural-tag-json-schema
title: A plain JSON schema leaves the Harmony analysis channel free
model: gpt-oss
notes: >-
  This tells the two fixes apart. A plain schema knows nothing of channels, so it needs the gate.
  structural-tag-skip-gate leaves it alone. enable-in-reasoning applies it from the first token,
  where the model can only write bare JSON in no channel (the last line). Newer releases wrap the
  schema in a tag of their own, which demands the constrain marker.
controls:
  - harmony-structural-tag-no-format
request:
  messages:
    - {role: user, content: "Name two primary colours."}
  max_tokens: 128
  response_format:
    type: json_schema
    json_schema:
      name: colours
      schema:
        type: object
        properties:
          colours:
            type: array
            items: {type: string}
            minItems: 2
            maxItems: 2
        required: [colours]
        additionalProperties: false
script:
  - '<|channel|>analysis<|message|>Pick two.<|end|><|start|>assistant<|channel|>final<|message|>{"colours": ["red", "blue", "yellow"]}'
  - '<|channel|>analysis<|message|>Pick two.<|end|><|start|>assistant<|channel|>final<|message|>{"colours": ["red", "blue"]}'
  - '<|channel|>analysis<|message|>Pick two.<|end|><|start|>assistant<|channel|>final <|constrain|>json<|message|>{"colours": ["red", "blue", "yellow"]}'
  - '<|channel|>analysis<|message|>Pick two.<|end|><|start|>assistant<|channel|>final <|constrain|>json<|message|>{"colours": ["red", "blue"]}'
  - '{"colours": ["red", "blue"]}'
expect:
  finish_reason: stop
  reasoning: Pick two.
  content: {json: {colours: [red, blue]}}
