id: llama3-streamed-json-answer
title: A JSON answer is streamed when no tools are offered
upstream: vllm-project/vllm#46183
model: llama3
tags: {kind: streaming-differs, harm: wrong value, input: plausible, thread: near}
notes: >-
  `LlamaJsonParser` takes any output that starts with a brace for a call, though the request has no tools. The
  stream then has neither content nor a call. Every answer under a JSON schema starts that way.
controls: [llama3-answer]
request:
  messages: [{role: user, content: "What is 3 + 4? Answer in JSON."}]
  max_tokens: 128
script:
  - {content: '{"answer": 7}'}
expect:
  finish_reason: stop
  content: {json: {answer: 7}}
