id: gemma4-boolean-split
title: A boolean split over two deltas is streamed whole
upstream: vllm-project/vllm#39089
model: gemma4
tags: {kind: arguments-corrupted}
notes: >-
  A parser that reads the first half as a string has sent a quote that it cannot take back.
controls: [gemma4-call]
request:
  messages: [{role: user, content: Search everywhere.}]
  max_tokens: 128
  tools:
    - type: function
      function:
        name: search
        description: Search the files.
        parameters: {type: object, properties: {everywhere: {type: boolean}}, required: [everywhere]}
script:
  - ["<|channel>thought\nSearch.<channel|><|tool_call>call:search{everywhere:", tr, ue, "}<tool_call|>"]
expect:
  finish_reason: tool_calls
  tool_calls: [{name: search, arguments: {everywhere: true}}]
