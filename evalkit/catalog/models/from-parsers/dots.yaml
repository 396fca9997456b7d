title: Dots, with calls as XML
extends: hermes
family: dots
options: {tool-call-parser: dots}
stand_in:
  added_tokens: &markers [<think>, </think>, <dots_function_call>, </dots_function_call>]
markers: *markers
call_start: <dots_function_call>
call_end: </dots_function_call>
spelling: |-
  {%- if thinking %}{{ reasoning or "" }}{{ "\n</think>" }}{{ "\n\n" if not constrained }}{% endif %}
  {{- content or "" }}
  {%- for call in calls %}{{ "\n" if content or not loop.first }}<dots_function_call>
  <invoke name="{{ call.name }}">
  {% for key, value in call.arguments|items %}<parameter name="{{ key }}">
    {{- value if value is string else value|json }}</parameter>
  {% endfor %}</invoke>
  </dots_function_call>
  {%- endfor %}
