id: deepseek-v4-tag-in-arguments
title: A parameter's closing tag stays out of streamed arguments
upstream: vllm-project/vllm#53227
model: deepseek-v4
tags: {kind: marker-leaks}
notes: >-
  The closing tag arrives in several tokens, and its first ones look like more of the value.
controls: [deepseek-v4-call]
request:
  messages: [{role: user, content: List the files.}]
  max_tokens: 128
  tools:
    - type: function
      function:
        name: run
        description: Run a command.
        parameters: {type: object, properties: {command: {type: string}}, required: [command]}
script:
  - {reasoning: A tool will do it., calls: [{name: run, arguments: {command: "ls -l 2>&1"}}]}
expect:
  finish_reason: tool_calls
  tool_calls: [{name: run, arguments: {command: "ls -l 2>&1"}}]
