id: bad-word-in-drafts
title: A banned phrase is avoided when it lies among the drafts
upstream: vllm-project/vllm#52311
model: glm
endpoint: completions
tags: {kind: sampler}
notes: The kernel in vllm/v1/worker/gpu/sample/bad_words.py reads each draft one place too early, and misses the phrase.
needs_sampler: vLLM's sampler bans the words.
controls: [bad-word-avoided]
spec: 3
request:
  prompt: How is the weather?
  max_tokens: 32
  bad_words: [very bad]
script: [It is very bad today., It is very good today.]
expect:
  content: It is very good today.
