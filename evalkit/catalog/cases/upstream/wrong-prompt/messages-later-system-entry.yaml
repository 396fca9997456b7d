id: messages-later-system-entry
title: The user's task stays the last turn when a system entry follows it
upstream: vllm-project/vllm#48874
model: qwen3-coder
tags: {kind: wrong-prompt}
notes: >-
  Some clients add a system entry after the user's message. Rendered in place, it is the last thing that the model reads,
  and the model answers it in place of the task.
controls: [qwen3-coder-call]
endpoint: messages
request:
  system: You sell ferry tickets.
  messages: [{role: user, content: Get me two seats from Visby.}, {role: system, content: "Helpers on duty: none."}]
  max_tokens: 200
  tools:
    - name: find_ferry
      input_schema: {type: object, properties: {harbour: {type: string}, seats: {type: integer}}, required: [harbour]}
script:
  - {reasoning: Check the timetable., calls: [{name: find_ferry, arguments: {harbour: Visby, seats: 2}}]}
expect:
  prompt: {matches: "(?s)Helpers on duty.*Get me two seats"}
