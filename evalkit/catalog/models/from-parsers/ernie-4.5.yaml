title: Baidu ERNIE 4.5 Thinking, with its answer in a response block
extends: hermes
family: ernie-4.5
options: {reasoning-parser: ernie45, tool-call-parser: ernie45}
stand_in:
  added_tokens: &markers [<think>, </think>, <response>, </response>, <tool_call>, </tool_call>]
markers: *markers
# This family cannot turn thinking off.
spelling: |-
  {{ reasoning or "" }}{{ "\n</think>" }}
  {%- if content %}{{ content if constrained else "\n<response>\n" ~ content ~ "\n</response>\n" }}{% endif %}
  {%- for call in calls %}
  <tool_call>
  {{ {"name": call.name, "arguments": call.arguments}|json }}
  </tool_call>
  {%- endfor %}
