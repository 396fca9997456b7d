id: deepseek-v3
title: DeepSeek V3 and R1, with calls as fenced JSON
options: {reasoning-parser: deepseek_r1, tool-call-parser: deepseek_v3, enable-auto-tool-choice: true}
stand_in:
  special_tokens: [<｜begin▁of▁sentence｜>]
  added_tokens: &markers
    [<think>, </think>, <｜User｜>, <｜Assistant｜>, <｜tool▁calls▁begin｜>, <｜tool▁calls▁end｜>, <｜tool▁call▁begin｜>,
     <｜tool▁call▁end｜>, <｜tool▁sep｜>, <｜tool▁output▁begin｜>, <｜tool▁output▁end｜>]
  stop_tokens: [<｜end▁of▁sentence｜>]
  chat_template: deepseek-v3.jinja
markers: *markers
reasoning_end: </think>
call_start: <｜tool▁call▁begin｜>
call_end: <｜tool▁call▁end｜>
# R1 cannot turn thinking off.
spelling: |-
  {{ reasoning or "" }}{{ "\n</think>" }}{{ "\n" if not constrained }}{{ content or "" }}
  {%- for call in calls %}{{ "<｜tool▁calls▁begin｜>" if loop.first else "\n" -}}
  <｜tool▁call▁begin｜>function<｜tool▁sep｜>{{ call.name }}
  ```json
  {{ call.arguments|json }}
  ```<｜tool▁call▁end｜>{{ "<｜tool▁calls▁end｜>" if loop.last }}
  {%- endfor %}
