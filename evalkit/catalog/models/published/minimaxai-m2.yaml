id: minimaxai-m2
title: MiniMax M2
options: {reasoning-parser: minimax_m2, tool-call-parser: minimax_m2, enable-auto-tool-choice: true}
chat_template: llama.cpp:MiniMax-M2.jinja
stand_in:
  special_tokens: ["]~b]", "]~!b["]
  added_tokens: ["</minimax:tool_call>", </think>, "<minimax:tool_call>", <think>]
  stop_tokens: ["[e~["]
markers: ["</minimax:tool_call>", </think>, "<minimax:tool_call>", </parameter>, </invoke>, <think>, "[e~["]
reasoning_end: </think>
call_start: "<minimax:tool_call>"
call_end: "</minimax:tool_call>"
