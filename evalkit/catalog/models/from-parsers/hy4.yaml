title: Tencent Hy4, with calls as argument keys and values
extends: glm
family: hy4
options:
  reasoning-parser: hy_v4
  tool-call-parser: hy_v4
  default-chat-template-kwargs: {reasoning_effort: high}
stand_in:
  added_tokens: &markers
    [<think>, </think>, <tool_calls>, </tool_calls>, <tool_call>, </tool_call>, <arg_key>, </arg_key>, <arg_value>,
     </arg_value>]
markers: *markers
spelling: |-
  {{ reasoning or "" }}</think>{{ content or "" }}
  {%- for call in calls %}{{ "<tool_calls>" if loop.first }}<tool_call>{{ call.name }}
    {%- for key, value in call.arguments|items %}<arg_key>{{ key }}</arg_key><arg_value>
      {{- value if value is string else value|json }}</arg_value>
    {%- endfor %}</tool_call>{{ "</tool_calls>" if loop.last }}
  {%- endfor %}
