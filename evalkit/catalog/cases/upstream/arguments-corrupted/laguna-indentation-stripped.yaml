id: laguna-indentation-stripped
title: White space around a string argument is kept
upstream: vllm-project/vllm#46486
model: laguna-s-2.1
tags: {kind: arguments-corrupted}
notes: >-
  For a plain reply the parser trims each value before it asks whether the schema wants a string.
controls: [laguna-call-with-line-break]
waive:
  usage: Later releases count no reasoning tokens for this parser, which is another fault.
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
  - "Do it.</think><tool_call>save_note\n<arg_key>text</arg_key><arg_value>    Visby at noon</arg_value></tool_call>"
expect:
  tool_calls: [{name: save_note, arguments: {text: "    Visby at noon"}}]
