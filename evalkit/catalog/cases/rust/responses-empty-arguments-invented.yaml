id: responses-empty-arguments-invented
title: An earlier call with empty arguments gets no argument in the prompt
model: deepseek-v4
endpoint: responses
tags: {kind: wrong-prompt, harm: wrong value, input: plausible}
rust_notes: >-
  The chat route turns empty `arguments` into `{}`
  (`rust/src/server/src/routes/openai/chat_completions/convert.rs:451`), and the Responses route does not
  (`responses/convert.rs:494`). DeepSeek's renderer then shows the model a parameter named `arguments`, which the tool
  does not have.
controls: [deepseek-v4-call]
request:
  input:
    - {role: user, content: "What time is it?"}
    - {type: function_call, call_id: call00001, name: get_time, arguments: ""}
    - {type: function_call_output, call_id: call00001, output: It is noon.}
  max_output_tokens: 200
script:
  - {reasoning: The tool has told me., content: It is noon.}
expect:
  prompt: {excludes: 'parameter name="arguments"'}
