id: previous-response-loses-call
title: A call stays in the conversation that previous_response_id carries on
upstream: vllm-project/vllm#43244
model: glm
endpoint: responses
tags: {kind: wrong-prompt}
notes: >-
  vLLM rebuilds the earlier turn from the stored response's message items alone (construct_input_messages in
  entrypoints/openai/responses/utils.py), so the model reads a result for a call that it never made.
controls: [glm-call]
steps:
  - request:
      input: When does the ferry leave?
      tools:
        - type: function
          name: find_ferry
          parameters: {type: object, properties: {harbour: {type: string}}, required: [harbour]}
    script:
      - {reasoning: Check the timetable., calls: [{name: find_ferry, arguments: {harbour: Visby}}]}
  - continues: previous_response_id
    tool_results: {find_ferry: At noon.}
    script:
      - {reasoning: That is the answer., content: It leaves at noon.}
    expect:
      prompt: {contains: Visby}
