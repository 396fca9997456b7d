id: gemma4-html-doubled
title: HTML in a streamed argument is not doubled
upstream: vllm-project/vllm#38910
model: gemma4
tags: {kind: arguments-corrupted}
notes: >-
  Each `<` could start a marker, so the parser holds it back, and must then send it only once.
controls: [gemma4-call]
request:
  messages: [{role: user, content: Write an empty page.}]
  max_tokens: 128
  tools:
    - type: function
      function:
        name: write_file
        description: Write a file.
        parameters: {type: object, properties: {text: {type: string}}, required: [text]}
script:
  - reasoning: A tool will do it.
    calls: [{name: write_file, arguments: {text: "<html>\n<head>\n<meta charset=utf-8>\n</head>\n</html>"}}]
expect:
  finish_reason: tool_calls
  tool_calls: [{name: write_file, arguments: {text: "<html>\n<head>\n<meta charset=utf-8>\n</head>\n</html>"}}]
