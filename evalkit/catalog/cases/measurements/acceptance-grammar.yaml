id: acceptance-grammar
title: The reply of acceptance-free, under a JSON schema
model: glm
request:
  messages:
    - role: user
      content: >-
        Continue this log as JSON, one entry for each of the 40 pumps:
        {"log": "Pump checked, pressure steady. Pump checked, pressure steady.
  chat_template_kwargs: {enable_thinking: false}
  temperature: 0
  max_tokens: 400
  response_format:
    type: json_schema
    json_schema:
      name: log
      schema:
        type: object
        properties:
          log: {type: string}
        required: [log]
        additionalProperties: false
script:
  - ['{"log": "', {repeat: 'Pump checked, pressure steady. ', times: 40}, '"}']
