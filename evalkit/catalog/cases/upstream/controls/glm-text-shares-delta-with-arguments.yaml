id: glm-text-shares-delta-with-arguments
title: On chat, a delta may hold the end of a call and text
model: glm
tags: {kind: control}
deltas: parts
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
  - - Check the timetable.
    - "</think>"
    - "<tool_call>find_ferry"
    - "<arg_key>harbour</arg_key><arg_value>"
    - Vis
    - "by</arg_value></tool_call>\n"
expect:
  tool_calls: [{name: find_ferry, arguments: {harbour: Visby}}]
