id: deepseek-v3.2-list-of-types
title: An argument whose schema lists two types is streamed
upstream: vllm-project/vllm#36003
model: deepseek-v3.2
tags: {kind: arguments-corrupted}
notes: >-
  The stream's parser puts the type's name into lower case, which raises an error on a list of names.
controls: [deepseek-v3.2-call]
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
        parameters: {type: object, properties: {harbour: {type: [string, "null"]}}, required: [harbour]}
script:
  - {reasoning: Check the timetable., calls: [{name: find_ferry, arguments: {harbour: Visby}}]}
expect:
  tool_calls: [{name: find_ferry, arguments: {harbour: Visby}}]
