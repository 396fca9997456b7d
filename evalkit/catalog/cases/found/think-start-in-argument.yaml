id: think-start-in-argument
title: An opening think tag inside a string argument is kept
model: deepseek-v4
tags: {kind: arguments-corrupted, harm: wrong value, input: plausible, same_as: think-end-in-argument}
notes: >-
  When the reply is not streamed, `extract_reasoning` (`vllm/parser/engine/parser_engine.py`) runs over the
  calls too, and starts a new block of reasoning at the tag. The rest of the call is filed as reasoning, and
  the arguments come back empty. The stream is right.
controls: [deepseek-v4-call]
request:
  messages: [{role: user, content: Write the note.}]
  max_tokens: 128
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
