id: tool-call-in-reasoning-mention
title: Reasoning that only names a tool makes no call
upstream: vllm-project/vllm#39055
model: glm
notes: >-
  A guard against an eager fix. A stream has to hold back a tool's name in case arguments follow,
  and must then release it.
controls:
  - tool-call-in-reasoning-after-reasoning
request:
  messages:
    - {role: user, content: "What is the weather in Oslo for the next two days?"}
  max_tokens: 128
  tools:
    - type: function
      function:
        name: get_weather
        description: Get the forecast for a city.
        parameters:
          type: object
          properties:
            city: {type: string}
            days: {type: integer}
          required: [city]
    - type: function
      function:
        name: get_time
        description: Get the time in a time zone.
        parameters:
          type: object
          properties:
            zone: {type: string}
          required: [zone]
  tool_choice: auto
bends: true
script:
  - 'I could use get_weather or get_time</think>Which Oslo do you mean?'
expect:
  finish_reason: stop
  tool_calls: []
  reasoning: I could use get_weather or get_time
  content: Which Oslo do you mean?
