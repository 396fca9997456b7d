id: null-parallel-calls-drops-second
title: parallel_tool_calls set to null allows several calls
upstream: vllm-project/vllm#45355
model: llama-3.2-pythonic
tags: {kind: call-lost}
notes: >-
  The filter that keeps only the first call takes null for false, though the default is true.
controls: [pythonic-two-calls]
request:
  messages: [{role: user, content: "When do the ferries leave Visby and Kiel?"}]
  max_tokens: 200
  tools:
    - type: function
      function:
        name: find_ferry
        description: Look up a sailing.
        parameters: {type: object, properties: {harbour: {type: string}}, required: [harbour]}
  parallel_tool_calls: null
script:
  - {calls: [{name: find_ferry, arguments: {harbour: Visby}}, {name: find_ferry, arguments: {harbour: Kiel}}]}
expect:
  tool_calls: [{name: find_ferry, arguments: {harbour: Visby}}, {name: find_ferry, arguments: {harbour: Kiel}}]
