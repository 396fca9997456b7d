id: chat-last-call-delta-stops-sdk
title: OpenAI's client reads a streamed call whose arguments reach into the last delta
model: llama3
tags: {kind: protocol}
notes: >-
  `_create_remaining_args_delta` in vllm/entrypoints/openai/chat_completion/serving.py rebuilds a last delta that holds
  arguments, and writes `"type": null` into it. `chat.completions.stream()` takes that for the call's type, and stops
  at an assertion. Every streamed call of Llama 3's ends so, and any model's can. DeepSeek V4's own parser
  writes the same null up to 0.24.
build_wide:
  versions: ">=0.17,<0.23"
  parsers: {deepseek_v4: ">=0.23,<0.25"}
  check: sdk
  kind: raises
  error: 'assert new_tool\.type == "function"'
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
  - {calls: [{name: get_weather, arguments: {city: Oslo}}]}
