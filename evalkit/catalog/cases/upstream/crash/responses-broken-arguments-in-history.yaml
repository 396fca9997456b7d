id: responses-broken-arguments-in-history
title: An earlier call whose arguments are not JSON does not end the conversation
upstream: vllm-project/vllm#47761
model: qwen3-coder
endpoint: responses
tags: {kind: crash}
notes: >-
  vLLM decodes the arguments of each earlier call for the template, with no guard. Once a model has left a string open,
  every later request is refused.
controls: [qwen3-coder-responses-after-result]
waive:
  prompt: Broken arguments need not reach the model.
request:
  input:
    - {role: user, content: "When does the ferry leave Visby?"}
    - {type: function_call, call_id: call_1, name: find_ferry, arguments: '{"harbour": "Vis'}
    - {type: function_call_output, call_id: call_1, output: The arguments could not be read.}
  max_output_tokens: 200
  tools:
    - type: function
      name: find_ferry
      parameters: {type: object, properties: {harbour: {type: string}}, required: [harbour]}
script:
  - {reasoning: Ask again., content: "Which harbour was that?"}
expect:
  content: "Which harbour was that?"
