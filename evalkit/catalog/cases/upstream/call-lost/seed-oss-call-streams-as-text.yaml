id: seed-oss-call-streams-as-text
title: A call after reasoning is streamed as a call
upstream: vllm-project/vllm#26610
model: seed-oss
tags: {kind: call-lost}
notes: >-
  The tool parser passes all text on as content until it has seen the end of reasoning. The reasoning parser takes that
  marker first, so it never does.
controls: [seed-oss-answer]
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
  - {reasoning: Check the timetable., calls: [{name: find_ferry, arguments: {harbour: Visby}}]}
expect:
  tool_calls: [{name: find_ferry, arguments: {harbour: Visby}}]
