id: responses-glm-flat-tool
title: GLM's parser reads a tool of the Responses API
upstream: vllm-project/vllm#39574
model: glm
endpoint: responses
tags: {kind: call-lost}
notes: >-
  To learn an argument's type, the parser reads tool.function, which only chat's tools have. The error loses the call.
controls: [glm-call]
request:
  input: "When does the ferry leave Visby?"
  max_output_tokens: 200
  tools:
    - type: function
      name: find_ferry
      parameters: {type: object, properties: {harbour: {type: string}}, required: [harbour]}
script:
  - {reasoning: Check the timetable., calls: [{name: find_ferry, arguments: {harbour: Visby}}]}
expect:
  tool_calls: [{name: find_ferry, arguments: {harbour: Visby}}]
