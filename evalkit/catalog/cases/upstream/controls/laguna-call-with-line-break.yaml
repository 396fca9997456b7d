id: laguna-call-with-line-break
title: A call with a line break after its name comes back as a call
model: laguna-s-2.1
tags: {kind: control}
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
  - "Do it.</think><tool_call>find_ferry\n<arg_key>harbour</arg_key><arg_value>Visby</arg_value></tool_call>"
expect:
  tool_calls: [{name: find_ferry, arguments: {harbour: Visby}}]
