id: plamo-3-call-in-last-delta
title: A call is streamed when the last delta also holds the end of reasoning
model: plamo-3
tags: {kind: call-lost, harm: wrong value, input: contrived}
notes: >-
  PLaMo's stop token is a marker of its parser, and its text is never sent. `TokenIDScanner._rebuild_from_anchors`
  (`vllm/parser/engine/token_id_scanner.py`) holds all of the last delta back to wait for that text. So reasoning ends
  only in the final flush, which `DelegatingParser` does not pass to the tool parser. The delta must hold the whole
  call, as under a large `--stream-interval`.
deltas: [1, 1000]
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
controls:
  - id: plamo-3-call-in-last-delta-control
    title: The call is streamed at one token a delta
    model: plamo-3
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
