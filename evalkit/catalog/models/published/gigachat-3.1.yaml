id: gigachat-3.1
title: GigaChat 3.1
options: {tool-call-parser: gigachat3, enable-auto-tool-choice: true}
chat_template: llama.cpp:GigaChat3.1-10B-A1.8B.jinja
stand_in:
  special_tokens: [<s>, "<|role_sep|>"]
  added_tokens: ["<|function_call|>"]
  stop_tokens: ["<|message_sep|>"]
  settings: {bos_token: <s>}
markers: ["<|function_call|>", "<|message_sep|>"]
call_start: "<|function_call|>"
