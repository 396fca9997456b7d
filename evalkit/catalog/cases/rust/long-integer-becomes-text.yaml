id: long-integer-becomes-text
title: An integer of 20 digits stays an integer
model: qwen3-coder
tags: {kind: arguments-corrupted, harm: wrong value, input: plausible}
rust_notes: >-
  `convert_integer_text` (`rust/src/parser/src/tool/parameters.rs:416`) reads only an `i64`, and a larger value stays
  text against its schema. Unsigned 64-bit ids, hashes and amounts in wei are that large. GLM shares the code.
controls: [qwen3-coder-call]
request:
  messages: [{role: user, content: Send 10 ether.}]
  max_tokens: 200
  tools:
    - type: function
      function:
        name: send
        description: Send an amount.
        parameters: {type: object, properties: {wei: {type: integer}}}
script:
  - reasoning: A tool will do it.
    calls: &calls [{name: send, arguments: {wei: 10000000000000000000}}]
expect:
  tool_calls: *calls
