id: drafts-log-grammar-error
title: Drafts past the end of reasoning put no grammar error in the log
upstream: vllm-project/vllm#52852
model: qwen3-coder
notes: >-
  When a draft ends the reasoning, the drafts after it are fed to a grammar that they were not checked against. The
  reply is right, but the engine logs `Failed to advance FSM`. The stream that the report saw dropped does not show on
  a CPU.
tags: {kind: speculation}
spec: 3
drafts: {place: {token: reasoning_end, slot: 1}}
request: &request
  messages: [{role: user, content: "When is high tide in Bergen?"}]
  tool_choice: required
  tools:
    - type: function
      function:
        name: tide
        strict: true
        parameters: {type: object, properties: {port: {type: string}}, required: [port], additionalProperties: false}
script: &script
  - {reasoning: The tide tool fits this question well., calls: [{name: tide, arguments: {port: Bergen}}]}
  - "The tide tool fits this question well.\n</think><tool_call>\n<function=tide>\n<parameter=port>\nBergen\n</parameter>\n</function>\n</tool_call>"
expect: &expect
  tool_calls: [{name: tide, arguments: {port: Bergen}}]
  finish_reason: tool_calls
controls:
  - id: drafts-log-grammar-error-control
    title: The call comes back when every draft is rejected
    model: qwen3-coder
    spec: 3
    drafts: {accuracy: 0}
    request: *request
    script: *script
    expect: *expect
