id: bad-word-avoided
title: A banned phrase is avoided when no draft is accepted
model: glm
endpoint: completions
tags: {kind: control}
needs_sampler: vLLM's sampler bans the words.
drafts: {accuracy: 0}
request:
  prompt: How is the weather?
  max_tokens: 32
  bad_words: [very bad]
script: [It is very bad today., It is very good today.]
expect:
  content: It is very good today.
