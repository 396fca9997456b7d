id: apertus
title: Swiss AI Apertus
options: {tool-call-parser: apertus, enable-auto-tool-choice: true}
chat_template: vllm:tool_chat_template_apertus.jinja
stand_in:
  special_tokens:
    [<s>, "<|assistant_start|>", "<|developer_end|>", "<|developer_start|>", "<|inner_prefix|>", "<|inner_suffix|>",
     "<|system_end|>", "<|system_start|>", "<|user_end|>", "<|user_start|>"]
  added_tokens: ["<|tools_prefix|>", "<|tools_suffix|>"]
  stop_tokens: ["<|assistant_end|>"]
  settings: {bos_token: <s>}
markers: ["<|tools_prefix|>", "<|tools_suffix|>", "<|assistant_end|>"]
call_start: "<|tools_prefix|>"
call_end: "<|tools_suffix|>"
