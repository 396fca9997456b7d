id: gemma4-delimiter-in-arguments
title: Gemma's string delimiter stays out of streamed arguments
upstream: vllm-project/vllm#38946
model: gemma4
tags: {kind: marker-leaks}
notes: >-
  The strings are inside a list of objects.
controls: [gemma4-call]
request:
  messages: [{role: user, content: Note that I need milk.}]
  max_tokens: 128
  tools:
    - type: function
      function:
        name: write_tasks
        description: Save a list of tasks.
        parameters:
          type: object
          properties:
            tasks:
              type: array
              items:
                type: object
                properties: {text: {type: string}, state: {type: string}}
                required: [text, state]
          required: [tasks]
script:
  - {reasoning: A tool will do it., calls: [{name: write_tasks, arguments: {tasks: [{text: Buy milk, state: open}]}}]}
expect:
  finish_reason: tool_calls
  tool_calls: [{name: write_tasks, arguments: {tasks: [{text: Buy milk, state: open}]}}]
