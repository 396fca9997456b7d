id: lfm2-argument-cost
title: A streamed Python argument of ten times the length costs about ten times as much
model: lfm2.5
notes: >-
  For each delta, `make_valid_python`, `escape_ctrl_chars_in_strings` and `contains_broken_string_literal`
  (`vllm/tool_parsers/utils.py`) read the whole call again.
request:
  messages: [{role: user, content: Write the notes.}]
  max_tokens: 8000
  tools:
    - type: function
      function: {name: write, parameters: {type: object, properties: {text: {type: string}}}}
script:
  - - "<think>Write them.</think><|tool_call_start|>[write(text=\""
    - {repeat: "and so on ", times: 1200}
    - "end\")]<|tool_call_end|>"
waive:
  streaming: Whether the argument comes in pieces is another question.
  usage: Whether reasoning is counted is another question.
expect:
  tool_calls: [{name: write}]
