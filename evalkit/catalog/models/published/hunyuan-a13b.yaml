id: hunyuan-a13b
title: Tencent Hunyuan A13B
options: {tool-call-parser: hunyuan_a13b, enable-auto-tool-choice: true}
chat_template: vllm:tool_chat_template_hunyuan_a13b.jinja
stand_in:
  special_tokens: ["<|extra_0|>", "<|extra_4|>", "<|startoftext|>"]
  added_tokens: [</think>, </tool_calls>, </tool_response>, <think>, <tool_calls>, <tool_response>]
  stop_tokens: ["<|eos|>"]
markers: [</tool_calls>, <tool_calls>, "<|eos|>", <think>, </think>]
call_start: <tool_calls>
call_end: </tool_calls>
# The template puts a label before each answer in history, which the prompt does not ask for.
spelling: |-
  {{ content or "" }}{% if calls %}<tool_calls>{{ calls|json }}</tool_calls>{% endif %}
