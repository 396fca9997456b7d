id: olmo-3-cut-reasoning
title: Reasoning that the token limit cuts does not become the answer
model: olmo-3-think
tags: {kind: streaming-differs, harm: wrong value, input: plausible, doubt: it may be meant}
notes: >-
  The prompt opens the reasoning block. If the closing tag never comes, `Olmo3ReasoningParser.extract_reasoning`
  (`vllm/reasoning/olmo3_reasoning_parser.py`) returns all of the text as content, as its docstring says. The stream
  sends the same text as reasoning.
waive: {usage: This parser counts no reasoning tokens. That is another fault.}
cut_after: twice a day.
request:
  messages: [{role: user, content: "When does the ferry leave Visby?"}]
script:
  - {reasoning: The ferry runs twice a day. Check the timetable., content: It leaves at noon.}
expect:
  finish_reason: length
  reasoning: The ferry runs twice a day.
  content: null
controls:
  - id: olmo-3-cut-reasoning-control
    title: Reasoning that is closed stays out of the answer
    model: olmo-3-think
    waive: {usage: This parser counts no reasoning tokens. That is another fault.}
    request:
      messages: [{role: user, content: "When does the ferry leave Visby?"}]
      max_tokens: 200
    script:
      - {reasoning: The ferry runs twice a day. Check the timetable., content: It leaves at noon.}
    expect:
      content: It leaves at noon.
