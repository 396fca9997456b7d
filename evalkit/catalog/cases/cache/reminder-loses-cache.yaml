id: reminder-loses-cache
title: A system reminder after the last message leaves the earlier prompt as it was
upstream: vllm-project/vllm#53393
model: qwen3.5
notes: >-
  The template refuses a late system message, so `/v1/messages` merges it into the first. Each reminder then changes
  the start of the prompt. Sent as a user's text, it would not.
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
