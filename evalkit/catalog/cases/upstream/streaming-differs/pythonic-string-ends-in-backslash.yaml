id: pythonic-string-ends-in-backslash
title: A string that ends in a backslash is streamed whole
upstream: vllm-project/vllm#46708
model: llama-3.2-pythonic
tags: {kind: streaming-differs}
notes: >-
  The stream's parser takes any quote after a backslash as escaped, even when that backslash is escaped itself. For it,
  the string never ends.
controls: [pythonic-call]
request:
  messages: [{role: user, content: List my tickets.}]
  max_tokens: 200
  tools:
    - type: function
      function:
        name: list_folder
        description: List a folder.
        parameters: {type: object, properties: {path: {type: string}}, required: [path]}
script:
  - {calls: [{name: list_folder, arguments: {path: 'D:\tickets\'}}]}
expect:
  tool_calls: [{name: list_folder, arguments: {path: 'D:\tickets\'}}]
