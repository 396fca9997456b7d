id: schema-with-tools-named
title: A named call wins over a response schema
upstream: vllm-project/vllm#62483
model: glm
notes: >-
  The model would rather answer in the schema, and must be made to call. Some releases force the
  call in the model's own format and others as bare JSON arguments, so the script has both.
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
  tool_choice: {type: function, function: {name: calculator}}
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
  - 'Add them.</think>{"answer": "seven"}'
  - 'Add them.</think><tool_call>calculator<arg_key>expression</arg_key><arg_value>3+4</arg_value></tool_call>'
  - 'Add them.</think>{"expression": "3+4"}'
expect:
  tool_calls:
    - {name: calculator, arguments: {expression: 3+4}}
