id: minimax-m3
title: MiniMax M3
options:
  reasoning-parser: minimax_m3
  tool-call-parser: minimax_m3
  enable-auto-tool-choice: true
  default-chat-template-kwargs: {thinking_mode: enabled}
chat_template: llama.cpp:MiniMax-M3.jinja
stand_in:
  special_tokens: ["]~b]", "]~!b["]
  added_tokens: ["</mm:think>", "<mm:think>", "]<]minimax[>[", <tool_call>, </tool_call>]
  stop_tokens: ["[e~["]
markers: ["</mm:think>", "]<]minimax[>[", <tool_call>, </tool_call>, </invoke>, "<mm:think>", "[e~["]
reasoning_end: "</mm:think>"
call_start: "]<]minimax[>["
call_end: </tool_call>
