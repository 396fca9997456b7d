id: bad-word-after-space
title: A banned word is avoided in the middle of a sentence
upstream: vllm-project/vllm#32557
model: glm
endpoint: completions
tags: {kind: sampler}
notes: >-
  SamplingParams.update_from_tokenizer bans a word after a space only if it has as many tokens there as without the
  space. In this vocabulary " two" is one token, and "two" is not.
needs_sampler: vLLM's sampler bans the words.
controls: [bad-word-avoided]
request:
  prompt: Count.
  max_tokens: 32
  bad_words: [two]
script: [" one two three", " one 2 three"]
expect:
  content: one 2 three
