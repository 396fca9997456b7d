id: glm
title: GLM 4.7 and 5, with calls as argument keys and values
options: {reasoning-parser: glm45, tool-call-parser: glm47, enable-auto-tool-choice: true}
stand_in:
  special_tokens: ["<|endoftext|>", "[gMASK]", <sop>, "<|system|>", "<|user|>", "<|assistant|>", "<|observation|>"]
  added_tokens: &markers
    [<think>, </think>, <tool_call>, </tool_call>, <arg_key>, </arg_key>, <arg_value>, </arg_value>,
     <tool_response>, </tool_response>]
  stop_tokens: ["<|endoftext|>", "<|user|>", "<|observation|>"]
  chat_template: glm.jinja
markers: *markers
reasoning_end: </think>
call_start: <tool_call>
call_end: </tool_call>
spelling: |-
  {%- if thinking %}{{ reasoning or "" }}</think>{% endif %}{{ content or "" }}
  {%- for call in calls %}<tool_call>{{ call.name }}
    {%- for key, value in call.arguments|items %}<arg_key>{{ key }}</arg_key><arg_value>
      {{- value if value is string else value|json }}</arg_value>
    {%- endfor %}</tool_call>
  {%- endfor %}
