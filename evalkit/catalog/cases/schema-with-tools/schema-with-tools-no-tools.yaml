id: schema-with-tools-no-tools
title: A response schema holds when no tools are offered
upstream: vllm-project/vllm#62483
model: glm
notes: >-
  Control. The script and schema of schema-with-tools, without the tool: the grammar forbids the
  call.
request:
  messages:
    - {role: user, content: "What is 3 + 4?"}
  max_tokens: 128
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
