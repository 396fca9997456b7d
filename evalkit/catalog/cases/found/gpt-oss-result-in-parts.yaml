id: gpt-oss-result-in-parts
title: gpt-oss takes a tool's result as a list of parts on /v1/responses
upstream: vllm-project/vllm#54786
model: gpt-oss
endpoint: responses
tags: {kind: crash, harm: crash, input: plausible}
notes: >-
  `response_input_to_harmony` (`vllm/entrypoints/openai/responses/harmony.py`) hands the list to Harmony as if it were
  text, and the request is refused.
request:
  input:
    - {role: user, content: "When does the ferry leave Visby?"}
    - {type: function_call, call_id: call00001, name: find_ferry, arguments: '{"harbour": "Visby"}'}
    - {type: function_call_output, call_id: call00001, output: [{type: input_text, text: At noon.}]}
  max_output_tokens: 200
  tools:
    - type: function
      name: find_ferry
      description: Read the timetable.
      parameters: {type: object, properties: {harbour: {type: string}}, required: [harbour]}
script:
  - {reasoning: Check the timetable., content: It leaves at noon.}
expect:
  content: It leaves at noon.
  prompt: {contains: At noon.}
controls:
  - id: gpt-oss-result-as-text
    title: The same result is taken as text
    model: gpt-oss
    endpoint: responses
    request:
      input:
        - {role: user, content: "When does the ferry leave Visby?"}
        - {type: function_call, call_id: call00001, name: find_ferry, arguments: '{"harbour": "Visby"}'}
        - {type: function_call_output, call_id: call00001, output: At noon.}
      max_output_tokens: 200
      tools:
        - type: function
          name: find_ferry
          description: Read the timetable.
          parameters: {type: object, properties: {harbour: {type: string}}, required: [harbour]}
    script:
      - {reasoning: Check the timetable., content: It leaves at noon.}
    expect:
      content: It leaves at noon.
      prompt: {contains: At noon.}
