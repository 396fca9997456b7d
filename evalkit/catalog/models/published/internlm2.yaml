id: internlm2
title: InternLM 2
options: {tool-call-parser: internlm, enable-auto-tool-choice: true}
chat_template: vllm:tool_chat_template_internlm2_tool.jinja
stand_in:
  special_tokens: [<s>, "<|im_start|>"]
  added_tokens: ["<|action_end|>", "<|action_start|>", "<|plugin|>"]
  stop_tokens: ["<|im_end|>"]
  settings: {bos_token: <s>}
markers: ["<|action_end|>", "<|action_start|>", "<|plugin|>", "<|im_end|>"]
call_start: "<|action_start|>"
call_end: "<|action_end|>"
