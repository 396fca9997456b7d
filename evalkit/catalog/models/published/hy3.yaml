id: hy3
title: Tencent Hy3
options:
  reasoning-parser: hy_v3
  tool-call-parser: hy_v3
  enable-auto-tool-choice: true
  default-chat-template-kwargs: {reasoning_effort: high}
chat_template: llama.cpp:tencent-Hy3.jinja
stand_in:
  special_tokens: ["<｜hy_Assistant:opensource｜>", "<｜hy_User:opensource｜>"]
  added_tokens:
    ["</arg_key:opensource>", "</arg_value:opensource>", "</think:opensource>", "</tool_call:opensource>",
     "</tool_calls:opensource>", "<arg_key:opensource>", "<arg_value:opensource>", "<think:opensource>",
     "<tool_call:opensource>", "<tool_calls:opensource>", "<tool_sep:opensource>"]
  stop_tokens: ["<｜hy_eos:opensource｜>"]
  settings: {token_suffix: ":opensource"}
markers:
  ["</arg_key:opensource>", "</arg_value:opensource>", "</think:opensource>", "</tool_call:opensource>",
   "</tool_calls:opensource>", "<arg_key:opensource>", "<arg_value:opensource>", "<tool_call:opensource>",
   "<tool_calls:opensource>", "<tool_sep:opensource>", "<think:opensource>", "<｜hy_eos:opensource｜>"]
reasoning_end: "</think:opensource>"
call_start: "<tool_calls:opensource>"
call_end: "</tool_calls:opensource>"
