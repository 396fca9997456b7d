id: think-start-drops-call
title: A call whose argument names the tag that opens reasoning is returned whole
model: qwen3-coder
tags: {kind: call-lost, harm: wrong value, input: plausible}
rust_notes: >-
  `parse_buffer` (`rust/src/parser/src/reasoning/delimited.rs:294`) opens the reasoning again at any `<think>`, also
  inside a call. The rest of the call goes to the reasoning, and the tool parser never sees its end. GLM and MiniMax
  lose the call too; Qwen3 and DeepSeek return broken JSON.
controls: [qwen3-coder-call]
request:
  messages: [{role: user, content: Find where the template opens the reasoning.}]
  max_tokens: 200
  tools:
    - type: function
      function:
        name: grep
        description: Search the files.
        parameters: {type: object, properties: {pattern: {type: string}}}
script:
  - reasoning: A tool will do it.
    calls: &calls [{name: grep, arguments: {pattern: "the <think> tag"}}]
expect:
  tool_calls: *calls
