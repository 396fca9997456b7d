id: minimax-m2-argument-in-one-piece
title: A long argument is streamed while the model writes it
upstream: vllm-project/vllm#39649
model: minimax-m2
tags: {kind: streaming-differs}
notes: >-
  The parser holds a call back until it is closed, so a client sees nothing for as long as the argument takes to write.
controls: [minimax-m2-call]
request:
  messages: [{role: user, content: Get me two seats from Visby.}]
  max_tokens: 500
  tools:
    - type: function
      function:
        name: find_ferry
        description: Find the next ferry from a harbour.
        parameters:
          type: object
          properties: {harbour: {type: string}, seats: {type: integer}}
          required: [harbour]
script:
  - reasoning: Check the timetable.
    calls: [{name: find_ferry, arguments: {harbour: "the old stone harbour on the west side of the island, past the market and the white church, where the small boats stay in winter and the large ones come in summer", seats: 2}}]
expect:
  tool_calls: [{name: find_ferry}]
