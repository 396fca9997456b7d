id: minicpm5
title: OpenBMB MiniCPM5
options:
  reasoning-parser: qwen3
  tool-call-parser: minicpm5
  enable-auto-tool-choice: true
  default-chat-template-kwargs: {enable_thinking: true}
chat_template: llama.cpp:openbmb-MiniCPM5-1B.jinja
stand_in:
  special_tokens: [<s>, "<|im_start|>"]
  added_tokens: [</think>, </tool_response>, <think>, <tool_response>]
  stop_tokens: ["<|im_end|>"]
  settings: {bos_token: <s>}
markers: [</think>, </param>, </function>, <think>, "<|im_end|>"]
reasoning_end: </think>
call_end: </function>
