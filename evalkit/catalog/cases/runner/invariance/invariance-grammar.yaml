id: invariance-grammar
title: A schema, a forced call and free text, sent together
model: glm
needs_sampler: it exercises vLLM's scheduler.
drafts: {accuracy: 0.7}
steps:
  - request:
      messages: [{role: user, content: "Add 3 and 4. Give the sum as an object with the one key answer, and no other word."}]
      max_tokens: 48
      response_format:
        type: json_schema
        json_schema:
          name: sum
          schema: {type: object, properties: {answer: {type: integer}}, required: [answer]}
    script:
      - Take the first number and add the second to it, with care.</think>It is 7.
      - 'Take the first number and add the second to it, with care.</think>{"answer": 7}'
    expect: {content: '{"answer": 7}'}
  - together: true
    request:
      messages: [{role: user, content: "Is 7 a prime number? Think it over first, and then say yes or no, and no other word."}]
      max_tokens: 48
      structured_outputs: {choice: ["yes", "no"]}
    script:
      - No number from two to six goes into it without a rest, so it is.</think>Sure.
      - No number from two to six goes into it without a rest, so it is.</think>yes
    expect: {content: "yes"}
  - together: true
    request:
      messages: [{role: user, content: "Tell me in one plain sentence what a good day at the sea is like for you."}]
      max_tokens: 48
    script:
      - Keep it short.</think>The sun is up, the water is still, and there is time to read a whole book.
    expect: {finish_reason: stop}
