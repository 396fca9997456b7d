id: gemma-4-31b
title: Gemma 4 31B
options:
  reasoning-parser: gemma4
  tool-call-parser: gemma4
  enable-auto-tool-choice: true
  default-chat-template-kwargs: {enable_thinking: true}
chat_template: llama.cpp:google-gemma-4-31B-it.jinja
stand_in:
  special_tokens:
    [<bos>, "<channel|>", "<tool_call|>", "<tool_response|>", "<tool|>", "<|\"|>", "<|channel>", "<|think|>",
     "<|tool>", "<|tool_call>", "<|turn>"]
  stop_tokens: ["<turn|>", <eos>, "<|tool_response>"]
  settings: {bos_token: <bos>}
markers:
  ["<channel|>", "<tool_call|>", "<|\"|>", "<|channel>", "<|tool_call>", "<|tool_response>", "<|channel>thought",
   "<turn|>", <eos>]
reasoning_end: "<channel|>"
call_start: "<|tool_call>"
call_end: "<tool_call|>"
