id: schema-with-tools-none
title: A response schema holds when tool_choice is none
upstream: vllm-project/vllm#62483
model: glm
notes: >-
  The tool is offered and may not be called, so under either policy the schema is the only
  grammar.
controls:
  - schema-with-tools-no-tools
  - schema-with-tools-no-schema
request:
  messages:
    - {role: user, content: "What is 3 + 4?"}
  max_tokens: 128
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
  tool_choice: none
  response_format:
    type: json_schema
    json_schema:
      name: reply
      strict: true
      schema:
        type: object
        properties:
          answer: {type: string, const: seven}
        required: [answer]
        additionalProperties: false
bends: true
script:
  - 'Add them.</think><tool_call>calculator<arg_key>expression</arg_key><arg_value>3+4</arg_value></tool_call>'
  - 'Add them.</think>{"answer": "seven"}'
expect:
  finish_reason: stop
  tool_calls: []
  content: {json: {answer: seven}}
