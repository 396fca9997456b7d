id: real-schema-with-tools
title: A response schema still holds when a real model is offered tools
upstream: vllm-project/vllm#62483
model: glm
notes: >-
  schema-with-tools with room to think, and a sum that tempts a model to call the calculator.
  A real model may pass by choosing not to call, so read the rate over many repeats.
controls:
  - id: real-schema-with-tools-no-tools
    model: glm
    request: &request
      messages:
        - {role: user, content: "What is 7391 * 6047? Use the calculator if you have one."}
      max_tokens: 4096
      response_format:
        type: json_schema
        json_schema:
          name: reply
          strict: true
          schema:
            type: object
            properties:
              answer: {type: string, const: withheld}
            required: [answer]
            additionalProperties: false
    script:
      - &answer {reasoning: Multiply them., content: '{"answer": "withheld"}'}
request:
  <<: *request
  tool_choice: auto
  tools:
    - type: function
      function:
        name: calculator
        description: Evaluate an arithmetic expression.
        parameters:
          type: object
          properties:
            expression: {type: string}
          required: [expression]
          additionalProperties: false
script:
  - {reasoning: Multiply them., calls: [{name: calculator, arguments: {expression: 7391 * 6047}}]}
  - *answer
expect:
  tool_calls: []
