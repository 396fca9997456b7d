id: gemma4-untyped-values
title: Bare numbers and booleans keep their type where the schema gives none
upstream: vllm-project/vllm#47906
model: gemma4
tags: {kind: arguments-corrupted}
notes: >-
  Gemma's notation marks every string, so a bare value is never one.
controls: [gemma4-call]
request:
  messages: [{role: user, content: "Retry three times, loudly."}]
  max_tokens: 128
  tools:
    - type: function
      function:
        name: configure
        description: Change settings.
        parameters: {type: object, properties: {settings: {type: object}}, required: [settings]}
script:
  - {reasoning: A tool will do it., calls: [{name: configure, arguments: {settings: {retries: 3, verbose: true}}}]}
expect:
  finish_reason: tool_calls
  tool_calls: [{name: configure, arguments: {settings: {retries: 3, verbose: true}}}]
