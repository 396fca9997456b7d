id: xlam-qwen
title: Salesforce xLAM on Qwen
options: {tool-call-parser: xlam, enable-auto-tool-choice: true}
chat_template: vllm:tool_chat_template_xlam_qwen.jinja
stand_in:
  special_tokens: ["<|im_start|>"]
  stop_tokens: ["<|im_end|>"]
markers: ["<|im_end|>"]
