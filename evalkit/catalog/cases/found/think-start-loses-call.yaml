id: think-start-loses-call
title: An opening think tag inside a string argument does not lose the call
upstream: vllm-project/vllm#50901
model: deepseek-v3.2
tags: {kind: call-lost, harm: wrong value, input: plausible}
notes: >-
  When the reply is not streamed, `extract_reasoning` (`vllm/reasoning/basic_parsers.py`) drops all that comes before
  the first opening tag. The prompt holds the real one, so the first is the quoted one. Laguna and Step 5 lose the
  call too, and the reasoning parsers `hy_v4` and `minimax_m3` have their own copies of the mistake.
waive:
  usage: This parser counts no reasoning tokens, which is another fault.
request:
  messages: [{role: user, content: "Write the note."}]
  max_tokens: 200
  tools:
    - type: function
      function:
        name: write_note
        description: Write a note.
        parameters:
          type: object
          properties: {text: {type: string}}
          required: [text]
script:
  - {reasoning: A tool will do it., calls: [{name: write_note, arguments: {text: Split the text at <think> first.}}]}
expect:
  finish_reason: tool_calls
  tool_calls: [{name: write_note, arguments: {text: Split the text at <think> first.}}]
controls:
  - id: think-start-loses-call-control
    title: A note with no tag comes back
    model: deepseek-v3.2
    waive:
      usage: This parser counts no reasoning tokens, which is another fault.
    request:
      messages: [{role: user, content: "Write the note."}]
      max_tokens: 200
      tools:
        - type: function
          function:
            name: write_note
            description: Write a note.
            parameters:
              type: object
              properties: {text: {type: string}}
              required: [text]
    script:
      - {reasoning: A tool will do it., calls: [{name: write_note, arguments: {text: Split the text first.}}]}
    expect:
      finish_reason: tool_calls
      tool_calls: [{name: write_note, arguments: {text: Split the text first.}}]
