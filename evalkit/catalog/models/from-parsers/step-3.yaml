title: StepFun Step 3, with calls as XML between markers
extends: hermes
family: step-3
options: {reasoning-parser: step3, tool-call-parser: step3}
stand_in:
  added_tokens: &markers
    [<think>, </think>, <｜tool_calls_begin｜>, <｜tool_calls_end｜>, <｜tool_call_begin｜>, <｜tool_call_end｜>, <｜tool_sep｜>]
markers: *markers
call_start: <｜tool_call_begin｜>
call_end: <｜tool_call_end｜>
# This family cannot turn thinking off.
spelling: |-
  {{ reasoning or "" }}</think>{{ content or "" }}
  {%- for call in calls %}{{ "<｜tool_calls_begin｜>" if loop.first -}}
    <｜tool_call_begin｜>function<｜tool_sep｜><steptml:invoke name="{{ call.name }}">
    {%- for key, value in call.arguments|items %}<steptml:parameter name="{{ key }}">
      {{- value if value is string else value|json }}</steptml:parameter>
    {%- endfor %}</steptml:invoke><｜tool_call_end｜>{{ "<｜tool_calls_end｜>" if loop.last }}
  {%- endfor %}
