id: llama-3.2-pythonic
title: Llama 3.2 with Python calls
options: {tool-call-parser: pythonic, enable-auto-tool-choice: true}
chat_template: vllm:tool_chat_template_llama3.2_pythonic.jinja
stand_in:
  special_tokens: ["<|begin_of_text|>", "<|end_header_id|>", "<|start_header_id|>"]
  stop_tokens: ["<|eot_id|>", "<|eom_id|>"]
  settings: {bos_token: "<|begin_of_text|>"}
markers: ["<|eot_id|>", "<|eom_id|>"]
# The template writes text arguments into history without quotes, which is not Python.
spelling: |-
  {{ content if content and not calls else "" }}
  {%- for call in calls %}{{ "[" if loop.first else ", " }}{{ call.name }}(
    {%- for key, value in call.arguments|items %}{{ ", " if not loop.first }}{{ key }}={{ value|python }}{% endfor -%}
    ){{ "]" if loop.last }}
  {%- endfor %}
