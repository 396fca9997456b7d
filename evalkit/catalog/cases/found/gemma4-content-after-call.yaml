id: gemma4-content-after-call
title: Text after a call comes back as content
upstream: vllm-project/vllm#55199
model: gemma-4-31b
tags: {kind: streaming-differs, harm: wrong value, input: plausible}
notes: Gemma 4's template puts a turn's text after its calls. A stream carries that text, and a plain reply drops it.
controls: [gemma4-call]
request:
  messages: [{role: user, content: "What is the weather in Oslo?"}]
  max_tokens: 128
  tools:
    - type: function
      function:
        name: get_weather
        description: Get the forecast for a city.
        parameters: {type: object, properties: {city: {type: string}}, required: [city]}
script:
  - {reasoning: I need the forecast., content: I will check., calls: [{name: get_weather, arguments: {city: Oslo}}]}
expect:
  finish_reason: tool_calls
  content: I will check.
  tool_calls: [{name: get_weather, arguments: {city: Oslo}}]
