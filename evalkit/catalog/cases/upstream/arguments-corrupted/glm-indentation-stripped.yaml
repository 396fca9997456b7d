id: glm-indentation-stripped
title: White space around a string argument is kept
upstream: vllm-project/vllm#42026
model: glm
tags: {kind: arguments-corrupted}
notes: >-
  Tools that edit code depend on it.
controls: [glm-call]
request:
  messages: [{role: user, content: Insert the return.}]
  max_tokens: 128
  tools:
    - type: function
      function:
        name: insert
        description: Insert a line of code.
        parameters: {type: object, properties: {line: {type: string}}, required: [line]}
script:
  - {reasoning: A tool will do it., calls: [{name: insert, arguments: {line: "    return total  "}}]}
expect:
  finish_reason: tool_calls
  tool_calls: [{name: insert, arguments: {line: "    return total  "}}]
