id: deepseek-v4-no-opening-wrapper
title: A call whose opening wrapper is missing is recovered
upstream: vllm-project/vllm#48931
model: deepseek-v4-flash
tags: {kind: call-lost}
notes: >-
  On very long prompts the model leaves out the wrapper's opening tag and writes the rest of the call
  correctly.
controls: [deepseek-v4-call]
request:
  messages: [{role: user, content: "What is the weather in Oslo?"}]
  max_tokens: 128
  tools:
    - type: function
      function:
        name: get_weather
        description: Get the forecast.
        parameters: {type: object, properties: {city: {type: string}}, required: [city]}
  chat_template_kwargs: {enable_thinking: false}
script:
  - "\n\n<｜DSML｜invoke name=\"get_weather\">\n<｜DSML｜parameter name=\"city\" string=\"true\">Oslo</｜DSML｜parameter>\n</｜DSML｜invoke>\n</｜DSML｜tool_calls>"
expect:
  finish_reason: tool_calls
  tool_calls: [{name: get_weather, arguments: {city: Oslo}}]
