id: gemma4-exponent-becomes-text
title: A number with an exponent and no point stays a number
model: gemma4
tags: {kind: arguments-corrupted, harm: wrong value, input: plausible}
rust_notes: >-
  `parse_gemma4_scalar` (`rust/src/parser/src/unified/gemma4.rs:564`) tries a float only if the text has a point.
  Gemma's own template writes 0.00001 as `1e-05`, which then stays text.
controls: [gemma4-call]
request:
  messages: [{role: user, content: Train with a small learning rate.}]
  max_tokens: 200
  tools:
    - type: function
      function:
        name: train
        description: Start a run.
        parameters: {type: object, properties: {rate: {type: number}}}
script:
  - reasoning: A tool will do it.
    calls: &calls [{name: train, arguments: {rate: 0.00001}}]
expect:
  tool_calls: *calls
