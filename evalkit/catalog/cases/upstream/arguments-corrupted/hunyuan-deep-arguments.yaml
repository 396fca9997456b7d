id: hunyuan-deep-arguments
title: Objects nested two deep in the arguments are streamed
upstream: vllm-project/vllm#38103
model: hunyuan-a13b
tags: {kind: arguments-corrupted}
notes: >-
  The stream's parser finds the arguments with a pattern that allows one level of inner braces. The first delta here
  reaches the list's bracket, since the parser streams all before that as content.
controls: [hunyuan-nested-call]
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
    - '{"leg": {"start": {"harbour": "Visby"}}}'
    - "}"
    - "]"
    - "</tool_calls>"
expect:
  tool_calls: [{name: plan_trip, arguments: {leg: {start: {harbour: Visby}}}}]
