id: acceptance-free
title: A long, repetitive reply with no grammar, to measure acceptance on
notes: The reply is long, so that the drafts which its end cuts short weigh little.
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
script:
  - ['{"log": [', {repeat: '{"note": "Pressure steady", "ok": true}, ', times: 39}, '{"note": "Done", "ok": true}]}']
