id: kimi-k2
title: Kimi K2 Thinking, with calls as JSON in a section of their own
options: {reasoning-parser: kimi_k2, tool-call-parser: kimi_k2, enable-auto-tool-choice: true}
stand_in:
  special_tokens: ["<|im_system|>", "<|im_user|>", "<|im_assistant|>", "<|im_middle|>"]
  added_tokens: &markers
    [<think>, </think>, "<|tool_calls_section_begin|>", "<|tool_calls_section_end|>", "<|tool_call_begin|>",
     "<|tool_call_argument_begin|>", "<|tool_call_end|>"]
  stop_tokens: ["<|im_end|>"]
  chat_template: kimi-k2.jinja
markers: *markers
reasoning_end: </think>
call_start: "<|tool_call_begin|>"
call_end: "<|tool_call_end|>"
# The model opens the reasoning block itself.
spelling: |-
  {%- if thinking %}<think>{{ reasoning or "" }}</think>{% endif %}{{ content or "" }}
  {%- for call in calls %}{{ "<|tool_calls_section_begin|>" if loop.first -}}
    <|tool_call_begin|>functions.{{ call.name }}:{{ loop.index0 }}<|tool_call_argument_begin|>
    {{- call.arguments|json }}<|tool_call_end|>{{ "<|tool_calls_section_end|>" if loop.last }}
  {%- endfor %}
