id: muse-glimmer-digits-become-number
title: A string of digits stays a string
upstream: vllm-project/vllm#51655
model: muse-glimmer
tags: {kind: arguments-corrupted, harm: wrong value, input: plausible}
notes: >-
  `MuseGlimmerToolParser` turns off `_preserve_string_parameters`, so `_decode_value`
  (`vllm/tool_parsers/muse_tool_parser.py`) reads every value as JSON where it can, whatever the schema says. The
  report is a comment on the pull request that added the model.
waive:
  usage: This parser counts no reasoning tokens, which is another fault.
request:
  messages: [{role: user, content: "What is the weather at 90210?"}]
  max_tokens: 200
  tools:
    - type: function
      function:
        name: get_weather
        description: Get the forecast.
        parameters:
          type: object
          properties: {zip_code: {type: string}}
          required: [zip_code]
script:
  - {reasoning: A tool will do it., calls: [{name: get_weather, arguments: {zip_code: "90210"}}]}
expect:
  finish_reason: tool_calls
  tool_calls: [{name: get_weather, arguments: {zip_code: "90210"}}]
controls:
  - id: muse-glimmer-digits-become-number-control
    title: A string that is not JSON stays a string
    model: muse-glimmer
    waive:
      usage: This parser counts no reasoning tokens, which is another fault.
    request:
      messages: [{role: user, content: "What is the weather at 90210?"}]
      max_tokens: 200
      tools:
        - type: function
          function:
            name: get_weather
            description: Get the forecast.
            parameters:
              type: object
              properties: {zip_code: {type: string}}
              required: [zip_code]
    script:
      - {reasoning: A tool will do it., calls: [{name: get_weather, arguments: {zip_code: SW1A}}]}
    expect:
      finish_reason: tool_calls
      tool_calls: [{name: get_weather, arguments: {zip_code: SW1A}}]
