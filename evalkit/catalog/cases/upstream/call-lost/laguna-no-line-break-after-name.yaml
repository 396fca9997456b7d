id: laguna-no-line-break-after-name
title: A call needs no line break after its name
upstream: vllm-project/vllm#47311
model: laguna-s-2.1
tags: {kind: call-lost}
notes: >-
  The pattern for a plain reply demands one, and the model's template writes none. The markup comes back as content.
controls: [laguna-call-with-line-break]
waive:
  usage: Later releases count no reasoning tokens for this parser, which is another fault.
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
  - "Do it.</think><tool_call>find_ferry<arg_key>harbour</arg_key><arg_value>Visby</arg_value></tool_call>"
expect:
  tool_calls: [{name: find_ferry, arguments: {harbour: Visby}}]
