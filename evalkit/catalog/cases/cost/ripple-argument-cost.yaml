id: ripple-argument-cost
title: A streamed JSON argument of ten times the length costs about ten times as much
upstream: vllm-project/vllm#51141
model: ripple
tags: {thread: near}
notes: >-
  For each delta, `_safe_arg_prefix` (`vllm/parser/engine/parser_engine.py`) and `scan_json_object_end`
  (`vllm/parser/utils.py`) read the call again from its start. The thread has the same cause in Inkling's parser.
request:
  messages: [{role: user, content: Write the notes.}]
  max_tokens: 8000
  tools:
    - type: function
      function: {name: write, parameters: {type: object, properties: {text: {type: string}}}}
script:
  - - "<think>\nWrite them.\n</think>\n\n<tool_call>\n{\"name\": \"write\", \"arguments\": {\"text\": \""
    - {repeat: "and so on ", times: 1200}
    - "end\"}}\n</tool_call>"
waive:
  streaming: Whether the argument comes in pieces is another question.
  usage: Whether reasoning is counted is another question.
expect:
  tool_calls: [{name: write}]
