id: phi-4-mini
title: Microsoft Phi-4-mini
options: {tool-call-parser: phi4_mini_json, enable-auto-tool-choice: true}
chat_template: vllm:tool_chat_template_phi4_mini.jinja
stand_in:
  special_tokens: ["<|assistant|>", "<|system|>", "<|user|>"]
  stop_tokens: ["<|end|>"]
markers: ["functools[", "<|end|>"]
# The template asks for `functools[...]`, and leaves it out of history.
spelling: |-
  {{ content if content and not calls else "" }}{% if calls %}functools{{ calls|json }}{% endif %}
