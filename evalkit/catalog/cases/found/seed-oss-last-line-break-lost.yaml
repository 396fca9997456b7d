id: seed-oss-last-line-break-lost
title: The line break that ends a string argument is kept
model: seed-oss
tags: {kind: arguments-corrupted, harm: wrong value, input: plausible}
notes: >-
  `SeedOssParser` (`vllm/parser/seed_oss.py`) inherits Qwen's converter, whose `_trim_wrapping_newlines`
  (`vllm/parser/qwen3.py`) takes one line break from each end of a value. Qwen's template puts them there, but
  Seed-OSS's writes the value directly between its tags. So a file that the model writes loses its last line break.
  `MiMoParser` has its own converter for this reason.
request:
  messages: [{role: user, content: "Make git ignore the build folder."}]
  max_tokens: 200
  tools:
    - type: function
      function:
        name: write_gitignore
        description: Write the file .gitignore.
        parameters:
          type: object
          properties: {text: {type: string}}
          required: [text]
script:
  - {reasoning: A tool will do it., calls: [{name: write_gitignore, arguments: {text: "build/\n"}}]}
expect:
  finish_reason: tool_calls
  tool_calls: [{name: write_gitignore, arguments: {text: "build/\n"}}]
controls:
  - id: seed-oss-last-line-break-lost-control
    title: A value with no line break comes back
    model: seed-oss
    request:
      messages: [{role: user, content: "Make git ignore the build folder."}]
      max_tokens: 200
      tools:
        - type: function
          function:
            name: write_gitignore
            description: Write the file .gitignore.
            parameters:
              type: object
              properties: {text: {type: string}}
              required: [text]
    script:
      - {reasoning: A tool will do it., calls: [{name: write_gitignore, arguments: {text: "build/"}}]}
    expect:
      finish_reason: tool_calls
      tool_calls: [{name: write_gitignore, arguments: {text: "build/"}}]
