id: qwen3-call-in-reasoning
title: A call written inside Qwen's reasoning is returned as a call
upstream: vllm-project/vllm#39055
model: qwen3-coder
tags: {kind: call-lost}
notes: >-
  A server that files everything before the end of the block as reasoning ends the turn with no call.
rust_notes: >-
  `Qwen3ReasoningParser` (`rust/src/parser/src/reasoning/qwen3.rs:32`) ends the reasoning at `<tool_call>`.
  `parse_buffer` (`reasoning/delimited.rs:294`) then looks only for `<think>`, so the `</think>` that the model still
  writes becomes content.
controls: [qwen3-coder-call]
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
  - "I need the forecast.\n<tool_call>\n<function=get_weather>\n<parameter=city>\nOslo\n</parameter>\n</function>\n</tool_call>\n</think>"
expect:
  finish_reason: tool_calls
  tool_calls: [{name: get_weather, arguments: {city: Oslo}}]
