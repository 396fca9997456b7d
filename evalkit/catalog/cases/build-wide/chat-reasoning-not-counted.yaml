id: chat-reasoning-not-counted
title: A chat reply's usage counts reasoning that the prompt opened
upstream: vllm-project/vllm#49743
model: deepseek-v3
tags: {kind: wrong-usage}
notes: >-
  BaseThinkingReasoningParser.count_reasoning_tokens, in vllm/reasoning/basic_parsers.py, starts to count at the opening
  marker. Where the prompt holds that marker, vllm/entrypoints/openai/chat_completion/serving.py reports 0.
  Before 0.31, the parsers of Kimi K3 and gpt-oss give chat no count at all, which is reported as 0 too.
build_wide:
  parsers: {deepseek_r1: ">=0.28", k2_horizon: ">=0.28", kimi_k3: ">=0.28,<0.31", openai_gptoss: ">=0.28,<0.31"}
  check: usage
  kind: reasoning_not_counted
request:
  messages: [{role: user, content: Say hello.}]
  max_tokens: 128
script:
  - {reasoning: A greeting will do., content: Hello there.}
