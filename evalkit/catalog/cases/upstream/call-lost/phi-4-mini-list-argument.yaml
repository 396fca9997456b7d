id: phi-4-mini-list-argument
title: A call whose arguments hold a list is returned
upstream: vllm-project/vllm#48795
model: phi-4-mini
tags: {kind: call-lost}
notes: >-
  The parser's pattern ends at the first closing bracket, which is the list's, and what it has then is not JSON. This
  shows in a plain reply; a stream fails as in phi-4-mini-empty-stream.
controls: [phi-4-mini-answer-without-calls]
request:
  messages: [{role: user, content: Plan a trip by Visby and Kiel.}]
  max_tokens: 200
  tools:
    - type: function
      function:
        name: plan_trip
        description: Plan a trip.
        parameters: {type: object, properties: {stops: {type: array, items: {type: string}}}, required: [stops]}
script:
  - {calls: [{name: plan_trip, arguments: {stops: [Visby, Kiel]}}]}
expect:
  tool_calls: [{name: plan_trip, arguments: {stops: [Visby, Kiel]}}]
