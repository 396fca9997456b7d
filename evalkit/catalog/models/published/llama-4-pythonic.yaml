id: llama-4-pythonic
title: Llama 4 with Python calls
options: {tool-call-parser: llama4_pythonic, enable-auto-tool-choice: true}
chat_template: vllm:tool_chat_template_llama4_pythonic.jinja
stand_in:
  special_tokens: ["<|begin_of_text|>", "<|header_end|>", "<|header_start|>"]
  stop_tokens: ["<|eot|>", "<|eom|>"]
  settings: {bos_token: "<|begin_of_text|>"}
markers: ["<|eot|>", "<|eom|>"]
# The template writes every argument into history as text, whatever its type.
spelling: |-
  {{ content or "" }}
  {%- for call in calls %}{{ "[" if loop.first else ", " }}{{ call.name }}(
    {%- for key, value in call.arguments|items %}{{ ", " if not loop.first }}{{ key }}={{ value|python }}{% endfor -%}
    ){{ "]" if loop.last }}
  {%- endfor %}
