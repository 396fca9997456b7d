id: real-harmony-structural-tag
title: A structural tag over a real model's Harmony channels leaves no markers in the content
model: gpt-oss
notes: harmony-structural-tag with room to think, and any two colours.
controls:
  - id: real-harmony-structural-tag-no-format
    model: gpt-oss
    request: &request
      messages:
        - {role: user, content: 'Name two primary colours, as JSON with the key "colours".'}
      max_tokens: 4096
    script:
      - &answer {reasoning: Pick two., content: '{"colours": ["red", "blue"]}'}
request:
  <<: *request
  response_format:
    type: structural_tag
    format:
      type: triggered_tags
      triggers: ["<|channel|>analysis", "<|channel|>final"]
      at_least_one: true
      tags:
        - {type: tag, begin: "<|channel|>analysis<|message|>", content: {type: any_text}, end: "<|end|>"}
        - type: tag
          begin: "<|channel|>final<|message|>"
          content:
            type: json_schema
            json_schema:
              type: object
              properties:
                colours: {type: array, items: {type: string}, minItems: 2, maxItems: 2}
              required: [colours]
              additionalProperties: false
          end: ""
script:
  - *answer
  - {reasoning: Pick two., content: '<|channel|>final<|message|>{"colours": ["red", "blue"]}'}
expect:
  content: {matches: '^\s*\{\s*"colours"'}
