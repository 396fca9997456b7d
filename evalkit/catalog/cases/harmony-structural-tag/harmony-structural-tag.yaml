id: harmony-structural-tag
title: A structural tag over Harmony channels leaves no markers in the content
model: gpt-oss
notes: >-
  The tag describes the whole turn: free text in the analysis channel, then JSON in the final one.
  A server that starts the tag only inside the final channel forbids the first line of the script.
  The model must then open the final channel a second time, and those markers land in the content.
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
  - '<|channel|>analysis<|message|>Pick two.<|end|><|start|>assistant<|channel|>final<|message|>{"colours": ["red", "blue"]}'
  - '<|channel|>analysis<|message|>Pick two.<|end|><|start|>assistant<|channel|>final<|message|><|channel|>final<|message|>{"colours": ["red", "blue"]}'
expect:
  finish_reason: stop
  reasoning: Pick two.
  content: {json: {colours: [red, blue]}}
