id: stop-text-loses-call-after-reasoning
title: A stop text that is never written does not lose the call that follows reasoning
upstream: vllm-project/vllm#36830
model: glm-4.7
tags: {kind: call-lost, harm: wrong value, input: plausible, thread: near}
notes: >-
  A stop text makes text lag behind token ids, which the parser engine allows for by deferring markers. When reasoning
  ends, `DelegatingParser.parse_delta` (`vllm/parser/abstract_parser.py`) flushes the reasoning engine, which spells
  out the deferred markers although their text is still to come, and gives the tool parser only the last delta's ids.
  The opener's id has gone by, so the call is streamed as content. With a shorter lag the call survives, and a piece
  of its opener becomes content. Gemma 4, Granite 4.2, Kimi K2, Ling 3, MiMo, MiniMax M2, Ministral 3, Qwen 3.5,
  Seed-OSS and Zaya show one or the other.
request:
  messages: [{role: user, content: "What is the weather in Oslo?"}]
  max_tokens: 200
  stop: ["\nObservation:"]
  tools:
    - type: function
      function:
        name: get_weather
        description: Get the forecast.
        parameters: {type: object, properties: {city: {type: string}}, required: [city]}
script:
  - {reasoning: I need the forecast., calls: [{name: get_weather, arguments: {city: Oslo}}]}
expect:
  content: null
  tool_calls: [{name: get_weather, arguments: {city: Oslo}}]
controls:
  - id: stop-text-loses-call-after-reasoning-control
    title: The call comes back when there is no stop text
    model: glm-4.7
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
      content: null
      tool_calls: [{name: get_weather, arguments: {city: Oslo}}]
