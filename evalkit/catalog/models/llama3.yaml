id: llama3
title: Llama 3.1 to 3.3, with calls as bare JSON and no reasoning
options: {tool-call-parser: llama3_json, enable-auto-tool-choice: true}
stand_in:
  special_tokens: &markers ["<|begin_of_text|>", "<|start_header_id|>", "<|end_header_id|>", "<|python_tag|>"]
  stop_tokens: ["<|eot_id|>", "<|eom_id|>", "<|end_of_text|>"]
  chat_template: llama3.jinja
markers: *markers
call_start: '{"name":'
# A turn is text or one call. vLLM's parser also takes several calls, with semicolons between them.
spelling: |-
  {{ content or "" }}
  {%- for call in calls %}{{ "; " if not loop.first }}{{ {"name": call.name, "parameters": call.arguments}|json }}
  {%- endfor %}
