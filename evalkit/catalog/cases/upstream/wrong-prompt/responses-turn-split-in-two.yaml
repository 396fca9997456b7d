id: responses-turn-split-in-two
title: Prose and the call after it stay one turn in the prompt
upstream: vllm-project/vllm#42189
model: qwen3-coder
endpoint: responses
tags: {kind: wrong-prompt}
notes: >-
  Each input item becomes a chat message of its own. The model reads turns in which it announced a call and then
  stopped, and learns to do so.
controls: [qwen3-coder-responses-after-result]
request:
  input:
    - {role: user, content: "When does the ferry leave Visby?"}
    - type: message
      id: msg_1
      role: assistant
      status: completed
      content: [{type: output_text, text: Let me look that up., annotations: []}]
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
  prompt: {matches: 'Let me look that up\.\s*<tool_call>'}
