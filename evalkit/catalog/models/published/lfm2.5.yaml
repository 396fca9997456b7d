id: lfm2.5
title: Liquid LFM2.5
options: {reasoning-parser: qwen3, tool-call-parser: lfm2, enable-auto-tool-choice: true}
chat_template: llama.cpp:LFM2.5-8B-A1B.jinja
stand_in:
  special_tokens: ["<|startoftext|>", "<|im_start|>"]
  added_tokens: [<think>, </think>, "<|tool_call_start|>", "<|tool_call_end|>"]
  stop_tokens: ["<|im_end|>"]
  settings: {bos_token: "<|startoftext|>"}
markers: [<think>, </think>, "<|tool_call_start|>", "<|tool_call_end|>", "<|im_end|>"]
reasoning_end: </think>
call_start: "<|tool_call_start|>"
call_end: "<|tool_call_end|>"
