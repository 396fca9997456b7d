id: responses-calls-share-a-delta
title: Two calls in one delta are both streamed on /v1/responses
upstream: vllm-project/vllm#39584
model: llama-3.2-pythonic
endpoint: responses
tags: {kind: crash}
notes: >-
  The endpoint's stream asserts that a delta holds one call. The reply breaks off when the parser hands it two.
controls: [pythonic-responses-call]
deltas: [100]
request:
  input: "When do the ferries leave Visby and Kiel?"
  max_output_tokens: 200
  tools:
    - type: function
      name: find_ferry
      parameters: {type: object, properties: {harbour: {type: string}}, required: [harbour]}
script:
  - {calls: [{name: find_ferry, arguments: {harbour: Visby}}, {name: find_ferry, arguments: {harbour: Kiel}}]}
expect:
  tool_calls: [{name: find_ferry, arguments: {harbour: Visby}}, {name: find_ferry, arguments: {harbour: Kiel}}]
