id: granite-3.0
title: IBM Granite 3.0
options: {tool-call-parser: granite, enable-auto-tool-choice: true}
chat_template: vllm:tool_chat_template_granite.jinja
stand_in:
  special_tokens: ["<|end_of_role|>", "<|start_of_role|>"]
  added_tokens: ["<|tool_call|>"]
  stop_tokens: ["<|end_of_text|>"]
markers: ["<|tool_call|>", "<|end_of_text|>"]
call_start: "<|tool_call|>"
