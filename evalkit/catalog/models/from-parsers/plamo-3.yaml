id: plamo-3
title: Preferred Networks PLaMo 3, whose markers are several tokens each
options: {reasoning-parser: plamo3, tool-call-parser: plamo3, enable-auto-tool-choice: true}
stand_in:
  special_tokens: ["<|im_start|>", "<|im_end|>"]
  added_tokens: &markers ["<|plamo:begin_", "<|plamo:end_", ":plamo|>", "<|plamo:constrain|>", "<|plamo:msg|>"]
  stop_tokens: ["<|plamo:tag|>"]
  chat_template: ../smollm2.jinja
markers: *markers
reasoning_end: "<|plamo:end_think:plamo|>"
call_start: "<|plamo:begin_tool_request:plamo|>"
call_end: "<|plamo:end_tool_request:plamo|>"
spelling: |-
  {%- macro block(name, text) %}<|plamo:begin_{{ name }}:plamo|>{{ text }}<|plamo:end_{{ name }}:plamo|>{% endmacro %}
  {%- if thinking %}{{ block("think", reasoning or "") }}{% endif %}{{ content or "" }}
  {%- for call in calls %}{{ "<|plamo:begin_tool_requests:plamo|>" if loop.first }}
    {%- set arguments = "<|plamo:constrain|>json<|plamo:msg|>" ~ call.arguments|json %}
    {{- block("tool_request", block("tool_name", call.name) ~ block("tool_arguments", arguments)) }}
    {{- "<|plamo:end_tool_requests:plamo|>" if loop.last }}
  {%- endfor %}
