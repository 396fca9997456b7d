id: plain-opener-loop
title: A call spelled in ordinary tokens does not slip past a schema
upstream: vllm-project/vllm#60722
model: glm
tags: {kind: runaway}
notes: >-
  The second of two mechanisms. The model spells the opener in ordinary tokens, so the gate sees no
  end of reasoning and the grammar never starts. If the parser returns the call all the same, an agent
  answers it and the model calls again, turn after turn.
controls: [glm-schema]
loop: {max_turns: 4}
waive: {constraint: A turn that never leaves its reasoning has no content to constrain.}
request:
  messages: [{role: user, content: "What is 3 + 4?"}]
  max_tokens: 128
  tools:
    - type: function
      function:
        name: get_weather
        description: Get the forecast.
        parameters: {type: object, properties: {city: {type: string}}, required: [city]}
  response_format:
    type: json_schema
    json_schema:
      name: reply
      schema: {type: object, properties: {answer: {type: integer}}, required: [answer], additionalProperties: false}
script:
  - [Look it up., {plain: "<tool_call>"}, "get_weather<arg_key>city</arg_key><arg_value>Oslo</arg_value></tool_call>"]
  - 'Look it up.</think>{"answer": 7}'
expect:
  tool_calls: []
