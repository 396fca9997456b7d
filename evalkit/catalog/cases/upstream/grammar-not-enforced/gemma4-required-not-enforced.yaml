id: gemma4-required-not-enforced
title: tool_choice required forces a call
upstream: vllm-project/vllm#53363
model: gemma4
tags: {kind: grammar-not-enforced}
notes: >-
  The model would rather answer in prose. The later lines are the call in Gemma's notation, and as the
  JSON list that some releases constrain it to.
rust_notes: >-
  The parser in `rust/src/parser/src/unified/gemma4.rs` has no `build_output_grammar`, so `required` is accepted and
  then ignored. By `rust/AGENTS.md`, an option that is not implemented gets status 400, as a schema beside tools
  already does here.
controls: [gemma4-call]
request:
  messages: [{role: user, content: "What is the weather in Oslo?"}]
  max_tokens: 128
  tools:
    - type: function
      function:
        name: get_weather
        description: Get the forecast.
        parameters: {type: object, properties: {city: {type: string}}, required: [city]}
  tool_choice: required
script:
  - {reasoning: I can guess., content: It is mild.}
  - {reasoning: I can guess., calls: [{name: get_weather, arguments: {city: Oslo}}]}
  - {reasoning: I can guess., content: '[{"name": "get_weather", "parameters": {"city": "Oslo"}}]'}
expect:
  finish_reason: tool_calls
  tool_calls: [{name: get_weather, arguments: {city: Oslo}}]
