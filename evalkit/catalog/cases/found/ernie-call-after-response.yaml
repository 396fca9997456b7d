id: ernie-call-after-response
title: A call that follows the response block is returned
upstream: vllm-project/vllm#52841
model: ernie-4.5
tags: {kind: call-lost, harm: wrong value, input: plausible, thread: near}
notes: >-
  ERNIE writes its prose in a response block and its calls after that. `Ernie45ReasoningParser.extract_reasoning`
  (`vllm/reasoning/ernie45_reasoning_parser.py`) keeps only the inside of the block, so the tool parser never sees the
  calls of a reply that is not streamed.
waive: {usage: This parser counts no reasoning tokens. That is another fault.}
request:
  messages: [{role: user, content: "What is the weather in Oslo?"}]
  max_tokens: 200
  tools:
    - type: function
      function:
        name: get_weather
        description: Get the forecast.
        parameters: {type: object, properties: {city: {type: string}}, required: [city]}
script:
  - {reasoning: I need the forecast., content: I will check., calls: [{name: get_weather, arguments: {city: Oslo}}]}
expect:
  content: I will check.
  tool_calls: [{name: get_weather, arguments: {city: Oslo}}]
controls:
  - id: ernie-call-after-response-control
    title: A call with no prose before it is returned
    model: ernie-4.5
    waive: {usage: This parser counts no reasoning tokens. That is another fault.}
    request:
      messages: [{role: user, content: "What is the weather in Oslo?"}]
      max_tokens: 200
      tools:
        - type: function
          function:
            name: get_weather
            description: Get the forecast.
            parameters: {type: object, properties: {city: {type: string}}, required: [city]}
    script:
      - {reasoning: I need the forecast., calls: [{name: get_weather, arguments: {city: Oslo}}]}
    expect:
      tool_calls: [{name: get_weather, arguments: {city: Oslo}}]
