id: kimi-k2-instruct
title: Kimi K2 Instruct
options: {tool-call-parser: kimi_k2, enable-auto-tool-choice: true}
chat_template: llama.cpp:moonshotai-Kimi-K2.jinja
stand_in:
  special_tokens: ["<|im_assistant|>", "<|im_middle|>", "<|im_system|>", "<|im_user|>"]
  added_tokens:
    ["<|tool_call_argument_begin|>", "<|tool_call_begin|>", "<|tool_call_end|>", "<|tool_calls_section_begin|>",
     "<|tool_calls_section_end|>"]
  stop_tokens: ["<|im_end|>"]
markers:
  ["<|tool_call_argument_begin|>", "<|tool_call_begin|>", "<|tool_call_end|>", "<|tool_calls_section_begin|>",
   "<|tool_calls_section_end|>", "<|im_end|>"]
call_start: "<|tool_calls_section_begin|>"
call_end: "<|tool_calls_section_end|>"
call_id: "functions.{name}:{index}"
