id: budget-ends-inside-call
title: A thinking budget leaves a call alone that has ended the reasoning
upstream: vllm-project/vllm#44676
model: qwen3-coder
tags: {kind: sampler}
notes: >-
  The parser takes `<tool_call>` for the end of reasoning, and the sampler does not. It goes on counting, and forces
  `</think>` into an argument.
controls: [qwen3-coder-call]
request:
  messages: [{role: user, content: Leave a note.}]
  max_tokens: 96
  thinking_token_budget: 24
  tools:
    - type: function
      function:
        name: note
        description: Leave a note.
        parameters: {type: object, properties: {text: {type: string}}, required: [text]}
script:
  - - "Write it.<tool_call>\n<function=note>\n<parameter=text>\n"
    - {repeat: " go", times: 16}
    - "\n</parameter>\n</function>\n</tool_call>"
after_forced: " go\n</parameter>\n</function>\n</tool_call>"
expect:
  finish_reason: tool_calls
  tool_calls: [{name: note, arguments: {text: " go go go go go go go go go go go go go go go go"}}]
