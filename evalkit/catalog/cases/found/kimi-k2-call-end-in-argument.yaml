id: kimi-k2-call-end-in-argument
title: A call's closing marker, quoted in a JSON string, does not end the call
model: kimi-k2
tags: {kind: arguments-corrupted, harm: wrong value, input: contrived}
notes: >-
  The quoted marker is spelled with ordinary tokens. When the reply is not streamed, the parser is given text
  with no token ids, so it cuts the call there and returns arguments that are not JSON.
controls: [kimi-k2-call]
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
  - - '<think>A tool will do it.</think><|tool_calls_section_begin|><|tool_call_begin|>functions.write_note:0'
    - '<|tool_call_argument_begin|>{"text": "A call ends with '
    - {plain: "<|tool_call_end|>"}
    - ' here."}<|tool_call_end|><|tool_calls_section_end|>'
expect:
  finish_reason: tool_calls
  tool_calls: [{name: write_note, arguments: {text: A call ends with <|tool_call_end|> here.}}]
