id: messages-text-shares-delta-with-arguments
title: The end of the arguments survives a delta that also holds text
upstream: vllm-project/vllm#45287
model: glm
endpoint: messages
tags: {kind: arguments-corrupted}
notes: >-
  The stream's converter handles a delta's text first, here a line break. That closes the tool_use block, and the
  arguments in the same delta are thrown away.
controls: [glm-text-shares-delta-with-arguments]
deltas: parts
request:
  messages: [{role: user, content: "When does the ferry leave Visby?"}]
  max_tokens: 200
  tools:
    - {name: find_ferry, input_schema: {type: object, properties: {harbour: {type: string}}, required: [harbour]}}
script:
  - - Check the timetable.
    - "</think>"
    - "<tool_call>find_ferry"
    - "<arg_key>harbour</arg_key><arg_value>"
    - Vis
    - "by</arg_value></tool_call>\n"
expect:
  tool_calls: [{name: find_ferry, arguments: {harbour: Visby}}]
