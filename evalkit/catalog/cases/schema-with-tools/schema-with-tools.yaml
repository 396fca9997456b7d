id: schema-with-tools
title: A response schema still holds when tools are offered
upstream: vllm-project/vllm#62483
model: glm
notes: >-
  The schema allows one reply. The model would rather call the calculator, and writes the JSON
  only if the grammar forbids the call. A server that widens the grammar to "a call or the schema"
  returns the call and no content. This is a policy; schema-with-tools-call-wanted states the
  opposite one.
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
