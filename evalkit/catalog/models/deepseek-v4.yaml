id: deepseek-v4
title: DeepSeek V4, with calls in DSML
options:
  tokenizer-mode: deepseek_v4
  reasoning-parser: deepseek_v4
  tool-call-parser: deepseek_v4
  enable-auto-tool-choice: true
  default-chat-template-kwargs: {enable_thinking: true}  # releases differ on the default
stand_in:
  special_tokens: [<｜begin▁of▁sentence｜>]
  # The Rust front end does not start without the last eight.
  added_tokens:
    [<think>, </think>, <｜User｜>, <｜Assistant｜>, ｜DSML｜,
     <｜ref｜>, <｜/ref｜>, <｜box｜>, <｜/box｜>, <｜point｜>, <｜/point｜>, <｜polygon｜>, <｜/polygon｜>]
  stop_tokens: [<｜end▁of▁sentence｜>]
  chat_template: deepseek-v4.jinja
markers: [<think>, </think>, ｜DSML｜, <｜end▁of▁sentence｜>]
reasoning_end: </think>
call_start: <｜DSML｜invoke
call_end: </｜DSML｜invoke>
spelling: |-
  {%- if thinking %}{{ reasoning or "" }}</think>{% endif %}{{ content or "" }}
  {%- if calls %}

  <｜DSML｜tool_calls>
  {% for call in calls %}<｜DSML｜invoke name="{{ call.name }}">
  {% for key, value in call.arguments|items %}{{ "\n" if not loop.first -}}
  <｜DSML｜parameter name="{{ key }}" string="{{ (value is string)|json }}">
    {{- value if value is string else value|json }}</｜DSML｜parameter>
  {%- endfor %}
  </｜DSML｜invoke>
  {% endfor %}</｜DSML｜tool_calls>
  {%- endif %}
