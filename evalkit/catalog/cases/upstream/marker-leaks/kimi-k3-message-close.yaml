id: kimi-k3-message-close
title: The marker that closes a message stays out of streamed content
upstream: vllm-project/vllm#51399
model: kimi-k3
tags: {kind: marker-leaks}
notes: >-
  The model closes the message without first closing its response channel.
controls: [kimi-k3-answer]
request:
  messages: [{role: user, content: Say hello.}]
  max_tokens: 128
  tools:
    - type: function
      function:
        name: get_weather
        description: Get the forecast.
        parameters: {type: object, properties: {city: {type: string}}, required: [city]}
script:
  - "A greeting will do.<|close|>think<|sep|><|open|>response<|sep|>Hello there.<|close|>message<|sep|>"
expect:
  finish_reason: stop
  content: Hello there.
