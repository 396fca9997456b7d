id: lfm2-line-break-in-string
title: A line break inside a string does not lose the call
upstream: vllm-project/vllm#48171
model: lfm2.5
tags: {kind: call-lost}
notes: >-
  The model writes the break as it is, as its template does. That is not a valid Python string, so the parser gives up
  on the call.
controls: [lfm2-call]
request:
  messages: [{role: user, content: Note the two sailings.}]
  max_tokens: 200
  tools:
    - type: function
      function:
        name: save_note
        description: Save a note.
        parameters: {type: object, properties: {text: {type: string}}, required: [text]}
script:
  - "<think>Write them down.</think><|tool_call_start|>[save_note(text='Visby at noon\nKiel at six')]<|tool_call_end|>"
expect:
  tool_calls: [{name: save_note, arguments: {text: "Visby at noon\nKiel at six"}}]
