id: streamed-argument-cost
title: A streamed argument of ten times the length costs about ten times as much
upstream: vllm-project/vllm#44873
model: qwen3.5
notes: >-
  For each delta, the parser reads again all of the call that has been written so far.
request:
  messages: [{role: user, content: Write the notes.}]
  max_tokens: 8000
  tools:
    - type: function
      function: {name: write, parameters: {type: object, properties: {text: {type: string}}}}
script:
  - - "Write them.\n</think>\n\n<tool_call>\n<function=write>\n<parameter=text>\n"
    - {repeat: "and so on ", times: 1800}
    - "end\n</parameter>\n</function>\n</tool_call>"
waive: {streaming: "Whether the argument comes in pieces is another question."}
expect:
  tool_calls: [{name: write}]
