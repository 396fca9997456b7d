id: long-integer-rounded-in-history
title: An earlier call with an integer of 20 digits is in the prompt as it was made
model: qwen3-coder
tags: {kind: wrong-prompt, harm: wrong value, input: plausible}
rust_notes: >-
  `tool_call_arguments_or_empty` (`rust/src/chat/src/renderer/mod.rs:75`) reads an earlier call into a
  `serde_json::Value`, where an integer past `u64` becomes a float. The model is shown another number than it sent.
  All Jinja templates are given that value.
controls: [qwen3-coder-call]
request:
  messages:
    - {role: user, content: Send the whole balance.}
    - role: assistant
      tool_calls: [{id: call00001, type: function, function: {name: send, arguments: '{"wei": 23456789012345678901}'}}]
    - {role: tool, tool_call_id: call00001, content: Sent.}
  max_tokens: 200
script:
  - {reasoning: It went through., content: It is sent.}
expect:
  prompt: {contains: "23456789012345678901"}
