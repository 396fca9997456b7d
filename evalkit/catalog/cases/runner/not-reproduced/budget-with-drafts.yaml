id: budget-with-drafts
title: A thinking budget is kept while drafts are accepted
upstream: vllm-project/vllm#54906
model: glm
tags: {kind: sampler}
notes: The report says that the V2 runner applies the budget only in steps that have no drafts.
controls: [glm-answer]
spec: 3
request:
  messages: [{role: user, content: "What is 6 times 7?"}]
  max_tokens: 64
  thinking_token_budget: 3
script:
  - I will work it out in many small steps.</think>42
expect:
  reasoning: I will work
  content: "42"
