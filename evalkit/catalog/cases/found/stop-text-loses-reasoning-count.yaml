id: stop-text-loses-reasoning-count
title: A stop text that is never written does not change the count of reasoning tokens
model: qwen3.5
tags: {kind: wrong-field, harm: cosmetic, input: plausible}
notes: >-
  With a stop text, the first deltas have tokens but no text, which the detokenizer holds back. `TokenIDScanner.scan`
  (`vllm/parser/engine/token_id_scanner.py`) returns nothing for such a delta, and its tokens are never counted. A
  stream's `reasoning_tokens` is too low, and 0 if the reasoning is short. The parser engine is shared: PLaMo 3 and
  ZAYA1 show it too.
request:
  messages: [{role: user, content: "When does the ferry leave Visby?"}]
  max_tokens: 200
  stop: [END OF THE REPORT]
deltas: [4, 1, 7]
script:
  - {reasoning: Look it up., content: It leaves at noon.}
expect:
  content: It leaves at noon.
controls:
  - id: qwen3.5-reasoning-counted
    title: With no stop text the reasoning is counted
    model: qwen3.5
    request:
      messages: [{role: user, content: "When does the ferry leave Visby?"}]
      max_tokens: 200
    deltas: [4, 1, 7]
    script:
      - {reasoning: Look it up., content: It leaves at noon.}
    expect:
      content: It leaves at noon.
