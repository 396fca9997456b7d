id: olmo-3-reasoning-not-counted
title: Usage counts Olmo 3's reasoning
model: olmo-3-think
tags: {kind: wrong-field, harm: cosmetic, input: plausible}
notes: >-
  `Olmo3ReasoningParser` (`vllm/reasoning/olmo3_reasoning_parser.py`) has no `count_reasoning_tokens`, and the one
  that it inherits returns 0. Usage gives that as the count. `chat-reasoning-not-counted` has another cause, a count
  that waits for the opening marker.
controls: [olmo-3-think-answer]
request:
  messages: [{role: user, content: "When does the ferry leave Visby?"}]
  max_tokens: 200
script:
  - {reasoning: Check the timetable., content: It leaves at noon.}
expect:
  content: It leaves at noon.
