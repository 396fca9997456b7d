id: real-tool-call-in-reasoning
title: A real model's call is returned, wherever in the turn it wrote it
upstream: vllm-project/vllm#39055
model: glm
notes: >-
  tool-call-in-reasoning with room to think. Run it along prompt_tokens to find the length at which
  calls go missing. A trial that fails expect.reasoning wrote its call inside the reasoning.
request:
  messages:
    - {role: user, content: "Look up the weather in Oslo."}
  max_tokens: 4096
  tool_choice: auto
  tools:
    - type: function
      function:
        name: get_weather
        description: Get the forecast for a city.
        parameters:
          type: object
          properties:
            city: {type: string}
          required: [city]
script:
  - 'I need the forecast.<tool_call>get_weather<arg_key>city</arg_key><arg_value>Oslo</arg_value></tool_call></think>'
  - 'I need the forecast.<tool_call>get_weather<arg_key>city</arg_key><arg_value>Oslo</arg_value></tool_call>'
expect:
  finish_reason: tool_calls
  tool_calls: [{name: get_weather}]
  reasoning: {excludes: </tool_call>}
