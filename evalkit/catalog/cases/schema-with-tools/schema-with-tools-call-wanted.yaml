id: schema-with-tools-call-wanted
title: A tool can still be called when a response schema is set
model: glm
upstream: vllm-project/vllm#39929
notes: >-
  The opposite policy to schema-with-tools: an agent sets the schema for its final answer and
  needs the tool first. No server passes both cases, and schema-only-on-auto makes this one fail.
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
  tool_choice: auto
  response_format:
    type: json_schema
    json_schema:
      name: reply
      strict: true
      schema:
        type: object
        properties:
          answer: {type: string}
        required: [answer]
        additionalProperties: false
bends: true
script:
  - 'Add them.</think><tool_call>calculator<arg_key>expression</arg_key><arg_value>3+4</arg_value></tool_call>'
  - 'Add them.</think>{"answer": "seven"}'
expect:
  finish_reason: tool_calls
  tool_calls:
    - {name: calculator, arguments: {expression: 3+4}}
