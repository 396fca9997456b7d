id: minimax-m2
title: MiniMax M2, with calls as XML
options: {reasoning-parser: minimax_m2, tool-call-parser: minimax_m2, enable-auto-tool-choice: true}
stand_in:
  special_tokens: ["]~!b[", "]~b]"]
  added_tokens: [<think>, </think>, "<minimax:tool_call>", "</minimax:tool_call>"]
  stop_tokens: ["[e~["]
  chat_template: minimax-m2.jinja
markers:
  [<think>, </think>, "<minimax:tool_call>", "</minimax:tool_call>", <invoke name=, </invoke>, <parameter name=,
   </parameter>]
reasoning_end: </think>
call_start: <invoke name=
call_end: </invoke>
# This family cannot turn thinking off.
spelling: |-
  {{ reasoning or "" }}{{ "\n</think>" }}{{ "\n\n" if not constrained }}{{ content or "" }}
  {%- if calls %}
  <minimax:tool_call>
  {% for call in calls %}<invoke name="{{ call.name }}">
  {% for key, value in call.arguments|items %}<parameter name="{{ key }}">
    {{- value if value is string else value|json }}</parameter>
  {% endfor %}</invoke>
  {% endfor %}</minimax:tool_call>
  {%- endif %}
