id: hermes-call-end-in-argument
title: A call's closing tag inside a JSON string does not end the call
upstream: vllm-project/vllm#45167
model: hermes
tags: {kind: call-lost, harm: wrong value, input: contrived}
notes: >-
  `Hermes2ProToolParser` cuts a call at the first closing tag, without regard to JSON strings.
controls: [hermes-call]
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
  - {reasoning: A tool will do it., calls: [{name: write_note, arguments: {text: A call ends with </tool_call> here.}}]}
expect:
  finish_reason: tool_calls
  tool_calls: [{name: write_note, arguments: {text: A call ends with </tool_call> here.}}]
