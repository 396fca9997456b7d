id: deepseek-v3-prose-beside-call
title: Prose that shares a delta with the start of a call is streamed
model: deepseek-v3
tags: {kind: streaming-differs, harm: wrong value, input: plausible}
notes: >-
  Once a delta opens a call, `DeepSeekV3ToolParser` sends none of the text that came before the marker in it.
  Speculation makes such deltas.
controls: [deepseek-v3-call]
deltas: parts
request:
  messages: [{role: user, content: "What is the weather in Oslo?"}]
  max_tokens: 128
  tools:
    - type: function
      function:
        name: get_weather
        description: Get the forecast.
        parameters: {type: object, properties: {city: {type: string}}, required: [city]}
script:
  - - "A tool will do it.\n</think>"
    - "\nI will"
    - " look.<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>"
    - "function<｜tool▁sep｜>get_weather\n"
    - "```json\n{\"city"
    - "\": \"Oslo\"}"
    - "\n```"
    - "<｜tool▁call▁end｜>"
    - "<｜tool▁calls▁end｜>"
expect:
  finish_reason: tool_calls
  content: I will look.
  tool_calls: [{name: get_weather, arguments: {city: Oslo}}]
