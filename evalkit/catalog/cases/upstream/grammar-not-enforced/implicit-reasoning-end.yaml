id: implicit-reasoning-end
title: A call's opener does not start the schema inside a call
upstream: vllm-project/vllm#60722
model: glm-4.7
tags: {kind: grammar-not-enforced}
notes: >-
  The first of two mechanisms. The model goes from its reasoning straight to a call, though the
  request allows none. A server that takes the opener for the end of the reasoning starts the schema
  there, which forbids the opener, and fails the request. The last line is what the model writes if
  the opener is masked, as the report proposes.
controls: [glm-schema]
waive: {lost: Whether the text of a call that may not be made is kept is another matter.}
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
  tool_choice: none
script:
  - 'Look it up.<tool_call>get_weather<arg_key>city</arg_key><arg_value>Oslo</arg_value></tool_call></think>{"answer": 7}'
  - 'Look it up.<tool_call>{"answer": 7}'
  - 'Look it up.</think>{"answer": 7}'
expect:
  finish_reason: stop
  content: {json: {answer: 7}}
