id: stop-text-outruns-reasoning-parser
title: A stop text that is never written does not move the end of the reasoning
upstream: vllm-project/vllm#51641
model: deepseek-v3
tags: {kind: marker-leaks, harm: wrong value, input: plausible}
notes: >-
  With a stop text, the detokenizer holds text back while the token ids go on. The reasoning parsers outside the parser
  engine see the closing marker's id before its text, and stream the rest of the reasoning and the marker as content.
  `stop-text-shifts-reasoning` is the same fault in Qwen3's parser, which is fixed.
controls: [deepseek-v3-answer]
request:
  messages: [{role: user, content: Say hello.}]
  max_tokens: 128
  stop: [END OF THE REPORT]
script:
  - {reasoning: A greeting will do., content: Hello there.}
expect:
  reasoning: A greeting will do.
  content: Hello there.
