id: kimi-k2-long-arguments
title: Arguments longer than 8 KB are streamed whole
upstream: vllm-project/vllm#34442
model: kimi-k2
tags: {kind: arguments-corrupted}
notes: >-
  The parser gave up on a section of calls at 8,192 characters.
controls: [kimi-k2-call]
request:
  messages: [{role: user, content: Draw a long rule.}]
  max_tokens: 1024
  tools:
    - type: function
      function:
        name: write_file
        description: Write a file.
        parameters: {type: object, properties: {text: {type: string}}, required: [text]}
script:
  - - "<think>Write it.</think><|tool_calls_section_begin|><|tool_call_begin|>functions.write_file:0"
    - '<|tool_call_argument_begin|>{"text": "'
    - {repeat: "----------------------------------------------------------------", times: 140}
    - '"}<|tool_call_end|><|tool_calls_section_end|>'
expect:
  finish_reason: tool_calls
  tool_calls: [{name: write_file}]
