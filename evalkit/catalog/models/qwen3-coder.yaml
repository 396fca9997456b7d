id: qwen3-coder
title: Qwen3.5 and Qwen3-Coder, with calls as XML
options: {reasoning-parser: qwen3, tool-call-parser: qwen3_coder, enable-auto-tool-choice: true}
stand_in:
  special_tokens: ["<|endoftext|>", "<|im_start|>", "<|im_end|>"]
  added_tokens: [<think>, </think>, <tool_call>, </tool_call>, <tool_response>, </tool_response>]
  stop_tokens: ["<|im_end|>", "<|endoftext|>"]
  chat_template: qwen3-coder.jinja
markers: [<think>, </think>, <tool_call>, </tool_call>, <function=, </function>, <parameter=, </parameter>]
reasoning_end: </think>
call_start: <tool_call>
call_end: </tool_call>
spelling: |-
  {%- if thinking %}{{ reasoning or "" }}{{ "\n</think>" }}{{ "\n\n" if not constrained }}{% endif %}
  {{- content or "" }}
  {%- for call in calls %}{{ "\n" if not loop.first else "\n\n" if content }}<tool_call>
  <function={{ call.name }}>
  {% for key, value in call.arguments|items %}<parameter={{ key }}>
  {{ value if value is string else value|json }}
  </parameter>
  {% endfor %}</function>
  </tool_call>
  {%- endfor %}
