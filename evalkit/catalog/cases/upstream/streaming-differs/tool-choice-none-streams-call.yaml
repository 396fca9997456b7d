id: tool-choice-none-streams-call
title: tool_choice none yields no call when streamed
upstream: vllm-project/vllm#42747
model: hermes
tags: {kind: streaming-differs}
notes: >-
  The model writes a call all the same.
controls: [hermes-call]
waive: {markers: "With no tool parser at work, the call may stay in content as text."}
request:
  messages: [{role: user, content: "What is the weather in Oslo?"}]
  max_tokens: 128
  tools:
    - type: function
      function:
        name: get_weather
        description: Get the forecast.
        parameters: {type: object, properties: {city: {type: string}}, required: [city]}
  tool_choice: none
script:
  - {reasoning: A tool will do it., calls: [{name: get_weather, arguments: {city: Oslo}}]}
expect:
  finish_reason: stop
  tool_calls: []
