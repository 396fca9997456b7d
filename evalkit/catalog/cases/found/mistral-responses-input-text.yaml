id: mistral-responses-input-text
title: Mistral takes a message in parts on /v1/responses
upstream: mistralai/mistral-common#242
model: mistral-small-3.2
endpoint: responses
tags: {kind: crash, harm: crash, input: plausible}
notes: >-
  vLLM hands the parts to `mistral_common` as they came, and that knows `text` but not `input_text`. Codex sends every
  message in parts.
request:
  input: [{role: user, content: [{type: input_text, text: "When does the ferry leave Visby?"}]}]
  max_output_tokens: 200
script: &script
  - {content: It leaves at noon.}
expect:
  content: It leaves at noon.
controls:
  - id: mistral-responses-plain-text
    title: The same message is taken as one text
    model: mistral-small-3.2
    endpoint: responses
    request:
      input: [{role: user, content: "When does the ferry leave Visby?"}]
      max_output_tokens: 200
    script: *script
    expect:
      content: It leaves at noon.
