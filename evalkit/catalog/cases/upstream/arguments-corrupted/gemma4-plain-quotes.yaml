id: gemma4-plain-quotes
title: Ordinary quotes around a string in a list are not part of it
upstream: vllm-project/vllm#51284
model: gemma4
tags: {kind: arguments-corrupted}
notes: >-
  The model uses double quotes where its own delimiter belongs.
controls: [gemma4-call]
request:
  messages: [{role: user, content: Tag it red.}]
  max_tokens: 128
  tools:
    - type: function
      function:
        name: tag
        description: Add labels.
        parameters: {type: object, properties: {labels: {type: array, items: {type: string}}}, required: [labels]}
script:
  - "<|channel>thought\nTag it.<channel|><|tool_call>call:tag{labels:[\"red\"]}<tool_call|>"
expect:
  finish_reason: tool_calls
  tool_calls: [{name: tag, arguments: {labels: [red]}}]
