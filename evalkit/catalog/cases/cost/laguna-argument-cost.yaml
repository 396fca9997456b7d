id: laguna-argument-cost
title: A streamed text argument of ten times the length costs about ten times as much
model: laguna-s-2.1
notes: >-
  For each delta, `_complete_json_prefix` (`vllm/tool_parsers/poolside_v1_tool_parser.py`) parses the whole argument again.
request:
  messages: [{role: user, content: Write the notes.}]
  max_tokens: 30000
  tools:
    - type: function
      function: {name: write, parameters: {type: object, properties: {text: {type: string}}}}
script:
  - - "Write them.</think><tool_call>write\n<arg_key>text</arg_key><arg_value>"
    - {repeat: "and so on ", times: 5000}
    - "end</arg_value></tool_call>"
waive:
  streaming: Whether the argument comes in pieces is another question.
  usage: Whether reasoning is counted is another question.
expect:
  tool_calls: [{name: write}]
