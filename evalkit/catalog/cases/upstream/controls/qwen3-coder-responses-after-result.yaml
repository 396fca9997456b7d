id: qwen3-coder-responses-after-result
title: A call and its result are taken as input on /v1/responses
model: qwen3-coder
endpoint: responses
tags: {kind: control}
request:
  input:
    - {role: user, content: "When does the ferry leave Visby?"}
    - {type: function_call, call_id: call_1, name: find_ferry, arguments: '{"harbour": "Visby"}'}
    - {type: function_call_output, call_id: call_1, output: At noon.}
  max_output_tokens: 200
  tools:
    - type: function
      name: find_ferry
      parameters: {type: object, properties: {harbour: {type: string}}, required: [harbour]}
script:
  - {reasoning: Check the timetable., content: It leaves at noon.}
expect:
  content: It leaves at noon.
