title: Xiaomi MiMo V2, with Qwen's XML and no line breaks around values
extends: qwen3-coder
family: mimo-v2
options: {reasoning-parser: mimo, tool-call-parser: mimo}
spelling: |-
  {%- if thinking %}{{ reasoning or "" }}</think>{% endif %}{{ content or "" }}
  {%- for call in calls %}<tool_call><function={{ call.name }}>
    {%- for key, value in call.arguments|items %}<parameter={{ key }}>
      {{- value if value is string else value|json }}</parameter>
    {%- endfor %}</function></tool_call>
  {%- endfor %}
