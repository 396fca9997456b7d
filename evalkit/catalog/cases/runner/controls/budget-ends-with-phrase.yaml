id: budget-ends-with-phrase
title: A spent thinking budget forces a phrase and then the end of reasoning
model: glm
tags: {kind: control}
options:
  reasoning-config: {reasoning_start_str: <think>, reasoning_end_str: " Enough now.</think>"}
request:
  messages: [{role: user, content: "What is 6 times 7?"}]
  max_tokens: 64
  thinking_token_budget: 3
script:
  - I will work it out in many small steps.</think> 42
expect:
  finish_reason: stop
  reasoning: I will work Enough now.
  content: "42"
