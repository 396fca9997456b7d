id: hermes
title: Qwen3 reasoning, with calls as JSON
options: {reasoning-parser: qwen3, tool-call-parser: hermes, enable-auto-tool-choice: true}
stand_in:
  special_tokens: ["<|endoftext|>", "<|im_start|>", "<|im_end|>"]
  added_tokens: &markers [<think>, </think>, <tool_call>, </tool_call>, <tool_response>, </tool_response>]
  stop_tokens: ["<|im_end|>", "<|endoftext|>"]
  chat_template: hermes.jinja
markers: *markers
reasoning_end: </think>
call_start: <tool_call>
call_end: </tool_call>
spelling: |-
  {%- if thinking %}{{ reasoning or "" }}{{ "\n</think>" }}{{ "\n\n" if not constrained }}{% endif %}
  {{- content or "" }}
  {%- for call in calls %}{{ "\n" if content or not loop.first }}<tool_call>
  {{ {"name": call.name, "arguments": call.arguments}|json }}
  </tool_call>
  {%- endfor %}
