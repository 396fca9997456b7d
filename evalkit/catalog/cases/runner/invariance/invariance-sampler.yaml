id: invariance-sampler
title: A thinking budget, a banned phrase and a penalty, sent together
model: glm
needs_sampler: it exercises vLLM's sampler.
margin: 1
drafts: {accuracy: 0.7}
steps:
  - request:
      messages: [{role: user, content: "What is 6 times 7? You may think for as long as you like before you answer me."}]
      max_tokens: 48
      thinking_token_budget: 14
    script:
      - I will work it out in many small steps, one after the other, and then check each of them.</think>It is 42, I think.
    expect: {content: "It is 42, I think."}
  - together: true
    request:
      messages: [{role: user, content: "How is the weather in the north of the country today, and how will it be at night?"}]
      max_tokens: 48
      bad_words: [very bad]
    script:
      - Look out of the window first.</think>In the north it is very bad today, and at night too.
      - Look out of the window first.</think>In the north it is very good today, and at night too.
    expect: {content: "In the north it is very good today, and at night too."}
  - together: true
    request:
      messages: [{role: user, content: "Cheer for the team of your home town as loudly as you can, in a line of text."}]
      max_tokens: 48
      frequency_penalty: 0.4
    script:
      - Be loud about it.</think>Now go go go go go go, and win the game.
      - Be loud about it.</think>Now go go go on, and win the game for all of us.
    expect: {content: "Now go go go on, and win the game for all of us."}
