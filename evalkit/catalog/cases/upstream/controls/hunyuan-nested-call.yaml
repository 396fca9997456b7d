id: hunyuan-nested-call
title: An object inside the arguments is streamed
model: hunyuan-a13b
tags: {kind: control}
deltas: parts
request:
  messages: [{role: user, content: Plan a trip from Visby.}]
  max_tokens: 200
  tools:
    - type: function
      function:
        name: plan_trip
        description: Plan a trip.
        parameters: {type: object, properties: {leg: {type: object}}, required: [leg]}
script:
  - - "<tool_calls>["
    - '{"name": "plan_trip", '
    - '"arguments": '
    - '{"leg": {"harbour": "Visby"}}'
    - "}"
    - "]"
    - "</tool_calls>"
expect:
  tool_calls: [{name: plan_trip, arguments: {leg: {harbour: Visby}}}]
