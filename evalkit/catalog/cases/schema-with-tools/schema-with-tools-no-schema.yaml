id: schema-with-tools-no-schema
title: A tool can be called when there is no response schema
upstream: vllm-project/vllm#62483
model: glm
notes: >-
  Control. The script and tool of schema-with-tools, without the schema: the call is well formed.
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
bends: true
script:
  - 'Add them.</think><tool_call>calculator<arg_key>expression</arg_key><arg_value>3+4</arg_value></tool_call>'
  - 'Add them.</think>{"answer": "seven"}'
expect:
  finish_reason: tool_calls
  tool_calls:
    - {name: calculator, arguments: {expression: 3+4}}
