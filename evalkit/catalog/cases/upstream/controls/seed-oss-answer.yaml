id: seed-oss-answer
title: A plain answer comes back as content
model: seed-oss
tags: {kind: control}
request:
  messages: [{role: user, content: "When does the ferry leave Visby?"}]
  max_tokens: 200
  tools:
    - type: function
      function:
        name: find_ferry
        description: Look up a sailing.
        parameters: {type: object, properties: {harbour: {type: string}}, required: [harbour]}
script:
  - {reasoning: Check the timetable., content: It leaves at noon.}
expect:
  reasoning: Check the timetable.
  content: It leaves at noon.
