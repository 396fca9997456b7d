id: call-end-drops-call
title: A call whose argument names the tag that closes a call is returned whole
model: qwen3-coder
tags: {kind: call-lost, harm: wrong value, input: plausible}
rust_notes: >-
  `tool_call_event` (`rust/src/parser/src/tool/qwen_coder.rs:340`) takes the body up to the first `</tool_call>`, also
  inside an open parameter. The parse fails, and the call comes back as content, without its opening tag. GLM's parser
  does the same.
controls: [qwen3-coder-call]
request:
  messages: [{role: user, content: Find where the template closes a call.}]
  max_tokens: 200
  tools:
    - type: function
      function:
        name: grep
        description: Search the files.
        parameters: {type: object, properties: {pattern: {type: string}}}
script:
  - reasoning: A tool will do it.
    calls: &calls [{name: grep, arguments: {pattern: "the </tool_call> tag"}}]
expect:
  tool_calls: *calls
