id: inline-system-message-moved
title: A late system message stays in its place where the template takes it there
upstream: vllm-project/vllm#44602
model: glm-4.7
notes: >-
  `/v1/messages` merged every system message into the first, whatever the template.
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
