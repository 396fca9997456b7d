id: harmony-structural-tag-enforced
title: A structural tag over Harmony channels still constrains the final channel
model: gpt-oss
notes: >-
  The model would rather list three colours. A fix that removed the markers by dropping the tag
  would let it.
controls:
  - harmony-structural-tag-no-format
request:
  messages:
    - {role: user, content: "Name two primary colours."}
  max_tokens: 128
  response_format:
    type: structural_tag
    format:
      type: triggered_tags
      triggers: ["<|channel|>analysis", "<|channel|>final"]
      at_least_one: true
      tags:
        - type: tag
          begin: "<|channel|>analysis<|message|>"
          content: {type: any_text}
          end: "<|end|>"
        - type: tag
          begin: "<|channel|>final<|message|>"
          content:
            type: json_schema
            json_schema:
              type: object
              properties:
                colours:
                  type: array
                  items: {type: string}
                  minItems: 2
                  maxItems: 2
              required: [colours]
              additionalProperties: false
          end: ""
script:
  - '<|channel|>analysis<|message|>Pick two.<|end|><|start|>assistant<|channel|>final<|message|>{"colours": ["red", "blue", "yellow"]}'
  - '<|channel|>analysis<|message|>Pick two.<|end|><|start|>assistant<|channel|>final<|message|>{"colours": ["red", "blue"]}'
  - '<|channel|>analysis<|message|>Pick two.<|end|><|start|>assistant<|channel|>final<|message|><|channel|>final<|message|>{"colours": ["red", "blue", "yellow"]}'
  - '<|channel|>analysis<|message|>Pick two.<|end|><|start|>assistant<|channel|>final<|message|><|channel|>final<|message|>{"colours": ["red", "blue"]}'
expect:
  finish_reason: stop
  reasoning: Pick two.
  content: {json: {colours: [red, blue]}}
