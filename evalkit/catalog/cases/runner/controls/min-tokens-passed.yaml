id: min-tokens-passed
title: The model goes on while min_tokens forbids its end
model: glm
endpoint: completions
tags: {kind: control}
needs_sampler: vLLM's sampler holds the end back.
request:
  prompt: Count.
  max_tokens: 32
  min_tokens: 2
script: [" one", " one two three four"]
expect:
  content: one two three four
