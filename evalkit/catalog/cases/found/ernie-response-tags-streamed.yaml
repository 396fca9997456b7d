id: ernie-response-tags-streamed
title: The response tags stay out of a stream when no tools are offered
upstream: vllm-project/vllm#45385
model: ernie-4.5
tags: {kind: marker-leaks, harm: cosmetic, input: plausible, thread: near}
notes: >-
  `Ernie45ReasoningParser.extract_reasoning_streaming` has code to take the tags out, but
  `DelegatingParser.parse_delta` (`vllm/parser/abstract_parser.py`) stops calling it once reasoning has ended. The
  tool parser takes them out too, and is skipped when no tools are offered. So every such streamed answer has both
  tags, and a plain reply has neither.
waive: {usage: This parser counts no reasoning tokens. That is another fault.}
request:
  messages: [{role: user, content: "Greet me."}]
  max_tokens: 200
script:
  - {reasoning: A greeting will do., content: Hello there.}
expect:
  content: Hello there.
controls:
  - id: ernie-response-tags-streamed-control
    title: The tags stay out when a tool is offered
    model: ernie-4.5
    waive: {usage: This parser counts no reasoning tokens. That is another fault.}
    request:
      messages: [{role: user, content: "Greet me."}]
      max_tokens: 200
      tools:
        - type: function
          function:
            name: get_weather
            description: Get the forecast.
            parameters: {type: object, properties: {city: {type: string}}, required: [city]}
    script:
      - {reasoning: A greeting will do., content: Hello there.}
    expect:
      content: Hello there.
