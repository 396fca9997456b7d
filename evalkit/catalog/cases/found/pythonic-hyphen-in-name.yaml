id: pythonic-hyphen-in-name
title: A tool with a hyphen in its name can be called
upstream: vllm-project/vllm#14474
model: llama-3.2-pythonic
tags: {kind: call-lost, harm: wrong value, input: plausible}
notes: >-
  `PythonicToolParser` (`vllm/tool_parsers/pythonic_tool_parser.py`) reads the call as Python, where the hyphen is a
  subtraction. The API allows hyphens in a tool's name. The `llama4_pythonic` and `lfm2` parsers lose such a call too.
controls: [pythonic-call]
request:
  messages: [{role: user, content: "What is the weather in Oslo?"}]
  max_tokens: 200
  tools:
    - type: function
      function:
        name: get-weather
        description: Get the forecast.
        parameters:
          type: object
          properties: {city: {type: string}}
          required: [city]
script:
  - {calls: [{name: get-weather, arguments: {city: Oslo}}]}
expect:
  finish_reason: tool_calls
  tool_calls: [{name: get-weather, arguments: {city: Oslo}}]
