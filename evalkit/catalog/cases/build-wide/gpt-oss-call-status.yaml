id: gpt-oss-call-status
title: A finished call has the status completed
upstream: vllm-project/vllm#46940
model: gpt-oss
tags: {kind: wrong-field}
notes: >-
  The finished function_call item has a null status, which clients read as still running. The Harmony path of
  vllm/entrypoints/openai/responses/ builds the item without one.
build_wide:
  parsers: {openai: ">=0.17,<0.25"}
  check: protocol
  place: status of a finished function_call$
  subject: "^null$"
controls: [gpt-oss-call]
endpoint: responses
request:
  input: Get me two seats from Visby.
  max_output_tokens: 200
  tools:
    - type: function
      name: find_ferry
      description: Find the next ferry from a harbour.
      parameters:
        type: object
        properties: {harbour: {type: string}, seats: {type: integer}}
        required: [harbour]
script:
  - {reasoning: Check the timetable., calls: [{name: find_ferry, arguments: {harbour: Visby, seats: 2}}]}
