builds: [0.32.0]
cases:
  - id: greeting
    model: glm
    request: {messages: [{role: user, content: Greet me.}]}
    script: Easy.</think>Hello.
  - id: farewell
    model: glm
    request: {messages: [{role: user, content: Greet me.}]}
    script: Easy.</think>Hello.
    expect: {content: Goodbye.}
