title: Zyphra ZAYA1, with Qwen's XML in a wrapper of its own
extends: qwen3-coder
family: zaya1
options: {reasoning-parser: zaya, tool-call-parser: zaya}
stand_in:
  added_tokens: &markers [<think>, </think>, <zyphra_tool_call>, </zyphra_tool_call>]
markers: *markers
call_start: <zyphra_tool_call>
call_end: </zyphra_tool_call>
spelling: |-
  {%- if thinking %}{{ reasoning or "" }}{{ "\n</think>" }}{{ "\n\n" if not constrained }}{% endif %}
  {{- content or "" }}
  {%- for call in calls %}{{ "\n" if content or not loop.first }}<zyphra_tool_call>
  <function={{ call.name }}>
  {% for key, value in call.arguments|items %}<parameter={{ key }}>
  {{ value if value is string else value|json }}
  </parameter>
  {% endfor %}</function>
  </zyphra_tool_call>
  {%- endfor %}
