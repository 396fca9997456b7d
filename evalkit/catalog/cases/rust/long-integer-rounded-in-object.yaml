id: long-integer-rounded-in-object
title: An integer of 20 digits inside an object keeps its value
model: qwen3-coder
tags: {kind: arguments-corrupted, harm: wrong value, input: plausible}
rust_notes: >-
  An object or array is read into a `serde_json::Value` and written again
  (`rust/src/parser/src/tool/parameters.rs:321`). Without `arbitrary_precision`, an integer past `u64` becomes a
  float, so the tool gets another number. GLM and MiniMax share the code.
controls: [qwen3-coder-call]
request:
  messages: [{role: user, content: Send the whole balance.}]
  max_tokens: 200
  tools:
    - type: function
      function:
        name: send
        description: Send an amount.
        parameters: {type: object, properties: {transfer: {type: object}}}
script:
  - reasoning: A tool will do it.
    calls: &calls [{name: send, arguments: {transfer: {wei: 23456789012345678901}}}]
expect:
  tool_calls: *calls
