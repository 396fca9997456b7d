id: longcat-flash
title: Meituan LongCat Flash, with calls as JSON and no reasoning
options: {tool-call-parser: longcat, enable-auto-tool-choice: true}
stand_in:
  special_tokens: ["<|im_start|>"]
  added_tokens: &markers [<longcat_tool_call>, </longcat_tool_call>]
  stop_tokens: ["<|im_end|>"]
  chat_template: ../smollm2.jinja
markers: *markers
call_start: <longcat_tool_call>
call_end: </longcat_tool_call>
spelling: |-
  {{ content or "" }}
  {%- for call in calls %}{{ "\n" if content or not loop.first }}<longcat_tool_call>
  {{ {"name": call.name, "arguments": call.arguments}|json }}
  </longcat_tool_call>
  {%- endfor %}
