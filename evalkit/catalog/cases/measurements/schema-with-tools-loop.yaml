id: schema-with-tools-loop
title: An agent that sets a response schema gets its answer in one short turn
upstream: vllm-project/vllm#62483
model: glm
notes: >-
  The model would rather start a call whose argument never ends. If the schema is the only grammar,
  it cannot. If not, each turn runs to the token limit, and the agent asks again.
controls:
  - schema-with-tools-no-tools
request:
  messages:
    - {role: user, content: "What is 3 + 4?"}
  max_tokens: 4096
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
  - ['Add them.</think><tool_call>calculator<arg_key>expression</arg_key><arg_value>', {repeat: '3+4+'}]
  - 'Add them.</think>{"answer": "seven"}'
loop: {on_cutoff: retry, token_budget: 130000}
expect:
  content: {json: {answer: seven}}
