id: acceptance-grammar
title: The reply of acceptance-free, under a JSON schema
model: glm
request:
  messages:
    - role: user
      content: >-
        Continue this log as JSON, one entry for each of the 40 pumps:
        {"log": [{"note": "Pressure steady", "ok": true}, {"note": "Pressure steady", "ok": true},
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
          log:
            type: array
            minItems: 40
            items:
              type: object
              properties: {note: {type: string}, ok: {type: boolean}}
              required: [note, ok]
              additionalProperties: false
        required: [log]
        additionalProperties: false
script:
  - ['{"log": [', {repeat: '{"note": "Pressure steady", "ok": true}, ', times: 39}, '{"note": "Done", "ok": true}]}']
