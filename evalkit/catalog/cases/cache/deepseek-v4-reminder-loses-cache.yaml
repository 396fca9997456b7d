id: deepseek-v4-reminder-loses-cache
title: A system reminder leaves DeepSeek V4's earlier prompt as it was
upstream: vllm-project/vllm#56520
model: deepseek-v4-flash
notes: >-
  vLLM renders this model with its own code. `/v1/messages` merges a late system message into the first for it.
endpoint: messages
waive: {usage: Counting tokens is another question.}
steps:
  - request:
      max_tokens: 100
      system: Be brief.
      messages:
        - role: user
          content: >-
            The ferry leaves Visby at seven, at noon and at five. It takes three hours, and on Sundays it stops at each
            of the small islands on its way. Bicycles go free, but a car needs a ticket. When does the first one leave?
    script: {reasoning: It is in the text., content: At seven.}
  - user: And the last?
    request: {messages: [{role: system, content: 900 tokens are left.}]}
    script: {reasoning: It is in the text., content: At five.}
    expect: {cached: 0.9}
