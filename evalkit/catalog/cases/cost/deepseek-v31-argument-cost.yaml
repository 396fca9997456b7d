id: deepseek-v31-argument-cost
title: A streamed JSON argument of ten times the length costs about ten times as much
model: deepseek-v3.1
notes: >-
  For each delta, `extract_tool_calls_streaming` (`vllm/tool_parsers/deepseekv31_tool_parser.py`) counts the markers in
  all tokens so far, and matches the whole call again. With half of this text, the cost is still at the limit.
request:
  messages: [{role: user, content: Write the notes.}]
  max_tokens: 60000
  tools:
    - type: function
      function: {name: write, description: Writes a text., parameters: {type: object, properties: {text: {type: string}}}}
script:
  - - 'Write them.</think><｜tool▁calls▁begin｜><｜tool▁call▁begin｜>write<｜tool▁sep｜>{"text": "'
    - {repeat: "and so on ", times: 9000}
    - 'end"}<｜tool▁call▁end｜><｜tool▁calls▁end｜>'
waive:
  usage: Whether reasoning is counted is another question.
expect:
  tool_calls: [{name: write}]
