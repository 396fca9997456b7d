id: min-tokens-after-grammar
title: A grammar that is complete before min_tokens ends the reply
upstream: vllm-project/vllm#53665
model: glm
tags: {kind: sampler}
notes: >-
  The grammar allows only the end, and min_tokens bans it. With no token left, the sampler writes token 0, and the
  scheduler ends the request with an error.
needs_sampler: vLLM's sampler holds the end back.
controls: [glm-schema]
request:
  messages: [{role: user, content: "Is 7 a prime?"}]
  max_tokens: 64
  min_tokens: 12
  structured_outputs: {choice: ["yes", "no"]}
script:
  - It is.</think>yes
expect:
  content: "yes"
