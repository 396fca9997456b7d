# yaml-language-server: $schema=../schemas/case.json
# Run it with: evalkit run cases/my-case.yaml --build latest
id: my-case
title: A call comes back with its arguments whole

# The family's tokenizer, template and parsers. `evalkit list models` shows the others.
model: glm

# The body as your application sends it. evalkit fills in `model` and `stream`.
request:
  messages:
    - {role: user, content: "What is the weather in Oslo?"}
  max_tokens: 128
  tools:
    - type: function
      function:
        name: get_weather
        parameters:
          type: object
          properties:
            city: {type: string}
          required: [city]

# What the model tries to write. Further lines are what it writes if a grammar forbids the first.
# A line is raw text, such as 'Look it up.</think><tool_call>...', or a turn that the profile spells:
script:
  - reasoning: Look it up.
    calls:
      - {name: get_weather, arguments: {city: Oslo}}

# All optional. Constraints, leaked markers, arguments and streaming are checked without being asked for.
expect:
  finish_reason: tool_calls
  tool_calls:
    - {name: get_weather, arguments: {city: Oslo}}
