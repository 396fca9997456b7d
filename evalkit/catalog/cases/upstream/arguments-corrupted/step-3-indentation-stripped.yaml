id: step-3-indentation-stripped
title: White space around a string argument is kept
upstream: vllm-project/vllm#49567
model: step-3
tags: {kind: arguments-corrupted}
notes: >-
  The parser trims every value as it reads it, and trims strings again when it applies the schema's types.
controls: [step-3-call]
request:
  messages: [{role: user, content: "Note the sailing, indented."}]
  max_tokens: 200
  tools:
    - type: function
      function:
        name: save_note
        description: Save a note.
        parameters: {type: object, properties: {text: {type: string}}, required: [text]}
script:
  - {reasoning: Check the timetable., calls: [{name: save_note, arguments: {text: "    Visby at noon"}}]}
expect:
  tool_calls: [{name: save_note, arguments: {text: "    Visby at noon"}}]
