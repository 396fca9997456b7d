id: internlm2-second-call
title: A second call does not make the request fail
upstream: vllm-project/vllm#44139
model: internlm2
tags: {kind: crash}
notes: >-
  The parser splits the text at the opener and expects two pieces. The proposed fix returns the first call only, so the
  case asks for no more than a reply.
controls: [internlm2-call]
request:
  messages: [{role: user, content: "When do the ferries leave Visby and Kiel?"}]
  max_tokens: 200
  tools:
    - type: function
      function:
        name: find_ferry
        description: Look up a sailing.
        parameters: {type: object, properties: {harbour: {type: string}}, required: [harbour]}
script:
  - {calls: [{name: find_ferry, arguments: {harbour: Visby}}, {name: find_ferry, arguments: {harbour: Kiel}}]}
expect:
  finish_reason: tool_calls
