id: think-opener-shares-delta
title: The opening tag stays out of the reasoning when more tokens come with it
upstream: vllm-project/vllm#55210
model: deepseek-r1-0528
tags: {kind: marker-leaks, harm: cosmetic, input: plausible}
notes: >-
  R1-0528's prompt does not open the reasoning block, so the model writes the tag. `deepseek_r1` drops the tag only when
  it is alone in its delta. Speculation, `--stream-interval` or a busy server puts several tokens there.
controls: [deepseek-v3-answer]
request:
  messages: [{role: user, content: Greet me.}]
  max_tokens: 128
script:
  - {reasoning: A greeting will do., content: Hello there.}
deltas: [3, 1]
expect:
  reasoning: A greeting will do.
  content: Hello there.
