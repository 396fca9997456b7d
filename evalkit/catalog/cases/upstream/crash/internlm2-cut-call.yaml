id: internlm2-cut-call
title: A call that the token limit cuts does not make the request fail
upstream: vllm-project/vllm#50078
model: internlm2
tags: {kind: crash}
notes: >-
  For a plain reply the parser decodes the call's JSON with no guard.
controls: [internlm2-call]
cut_after: '"harbour": "'
waive:
  markers: The proposed fix returns the text as it is.
  stream_parity: A stream has begun the call by then.
request:
  messages: [{role: user, content: "When does the ferry leave Visby?"}]
  max_tokens: 200
  tools:
    - type: function
      function:
        name: find_ferry
        description: Look up a sailing.
        parameters: {type: object, properties: {harbour: {type: string}}, required: [harbour]}
script:
  - "<|action_start|><|plugin|>\n{\"name\": \"find_ferry\", \"arguments\": {\"harbour\": \"Visby\"}}<|action_end|>"
expect:
  status: 200
