id: gpt-oss-keeps-stop-text
title: A stop text stays out of gpt-oss's answer
upstream: vllm-project/vllm#52599
model: gpt-oss
tags: {kind: marker-leaks, harm: wrong value, input: plausible}
notes: >-
  The detokenizer cuts the stop text from the text, but `HarmonyParser` (`vllm/parser/harmony.py`) reads the tokens,
  which still hold it.
controls: [gpt-oss-answer]
request:
  messages: [{role: user, content: "When does the ferry leave Visby?"}]
  max_tokens: 200
  stop: [noon]
script:
  - {reasoning: Check the timetable., content: It leaves at noon.}
expect:
  content: It leaves at
