id: trailing-system-message-stays
title: A system message that ends one request is in the same place in the next
upstream: vllm-project/vllm#52978
model: glm-4.7
notes: >-
  That pull request moves a trailing system message to the start, which would lose the cache on the next turn. This
  case guards against that. Whether a prompt that ends in a system message derails a model, only real weights can
  show.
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
        - {role: system, content: 950 tokens are left.}
    script: {reasoning: It is in the text., content: At seven.}
  - user: And the last?
    request: {messages: [{role: system, content: 900 tokens are left.}]}
    script: {reasoning: It is in the text., content: At five.}
    expect: {cached: 0.9}
