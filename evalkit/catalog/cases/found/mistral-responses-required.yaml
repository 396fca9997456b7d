id: mistral-responses-required
title: tool_choice required forces a call from Mistral on /v1/responses
upstream: vllm-project/vllm#49712
model: mistral
endpoint: responses
tags: {kind: grammar-not-enforced, harm: wrong value, input: plausible, thread: near}
notes: >-
  `MistralParser.adjust_request` (`vllm/parser/mistral.py`) builds its constraint only for chat. It skips a
  `ResponsesRequest` in both branches, the schema for older tokenizers and the grammar for version 11 and later, so
  the model is free to answer in prose. Mistral Nemo and Ministral 3 have it too.
request:
  input: "When does the ferry leave Visby?"
  max_output_tokens: 200
  tools:
    - type: function
      name: find_ferry
      description: Read the timetable.
      parameters: {type: object, properties: {harbour: {type: string}}, required: [harbour]}
  tool_choice: required
script:
  - {content: Probably at noon.}
  - {calls: [{name: find_ferry, arguments: {harbour: Visby}}]}
  - '[{"name": "find_ferry", "arguments": {"harbour": "Visby"}}]'
expect:
  tool_calls: [{name: find_ferry, arguments: {harbour: Visby}}]
controls:
  - id: mistral-chat-required
    title: On chat the call is forced
    model: mistral
    request:
      messages: [{role: user, content: "When does the ferry leave Visby?"}]
      max_tokens: 200
      tools:
        - type: function
          function:
            name: find_ferry
            description: Read the timetable.
            parameters: {type: object, properties: {harbour: {type: string}}, required: [harbour]}
      tool_choice: required
    script:
      - {content: Probably at noon.}
      - {calls: [{name: find_ferry, arguments: {harbour: Visby}}]}
      - '[{"name": "find_ferry", "arguments": {"harbour": "Visby"}}]'
    expect:
      tool_calls: [{name: find_ferry, arguments: {harbour: Visby}}]
