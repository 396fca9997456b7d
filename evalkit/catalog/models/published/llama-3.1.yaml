id: llama-3.1
title: Llama 3.1
options: {tool-call-parser: llama3_json, enable-auto-tool-choice: true}
chat_template: trl:llama3_1.jinja
stand_in:
  special_tokens: ["<|begin_of_text|>", "<|end_header_id|>", "<|python_tag|>", "<|start_header_id|>"]
  stop_tokens: ["<|eot_id|>", "<|eom_id|>"]
  settings: {bos_token: "<|begin_of_text|>"}
markers: ["<|eot_id|>", "<|eom_id|>"]
