id: glm-call-without-arguments
title: A call with no arguments is streamed
upstream: vllm-project/vllm#44326
model: glm
tags: {kind: call-lost}
notes: >-
  The name is followed at once by the closing marker, with no key and no new line to end it.
controls: [glm-call]
request:
  messages: [{role: user, content: "What time is it?"}]
  max_tokens: 128
  tools:
    - type: function
      function: {name: get_time, description: Get the time., parameters: {type: object, properties: {}}}
script:
  - {reasoning: A tool will do it., calls: [{name: get_time, arguments: {}}]}
expect:
  finish_reason: tool_calls
  tool_calls: [{name: get_time, arguments: {}}]
