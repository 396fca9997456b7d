id: qwen3-any-of-object
title: An object under anyOf is not returned as a string
upstream: vllm-project/vllm#36032
model: qwen3.5
tags: {kind: arguments-corrupted}
notes: >-
  The parameter's schema has no type of its own, and the XML does not say which values are JSON.
controls: [qwen3-coder-call]
request:
  messages: [{role: user, content: "What is the weather in Oslo?"}]
  max_tokens: 128
  tools:
    - type: function
      function:
        name: get_weather
        description: Get the forecast.
        parameters:
          type: object
          properties:
            place:
              anyOf:
                - {type: object, properties: {city: {type: string}}, required: [city]}
                - {type: object, properties: {code: {type: integer}}, required: [code]}
          required: [place]
script:
  - {reasoning: A tool will do it., calls: [{name: get_weather, arguments: {place: {city: Oslo}}}]}
expect:
  finish_reason: tool_calls
  tool_calls: [{name: get_weather, arguments: {place: {city: Oslo}}}]
