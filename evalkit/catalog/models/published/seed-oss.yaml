id: seed-oss
title: ByteDance Seed-OSS
options: {reasoning-parser: seed_oss, tool-call-parser: seed_oss, enable-auto-tool-choice: true}
chat_template: llama.cpp:ByteDance-Seed-OSS.jinja
stand_in:
  special_tokens: ["<seed:bos>"]
  added_tokens: ["</seed:think>", "</seed:tool_call>", "<seed:think>", "<seed:tool_call>"]
  stop_tokens: ["<seed:eos>"]
  settings: {bos_token: "<seed:bos>"}
markers:
  ["</seed:think>", "</seed:tool_call>", "<seed:think>", "<seed:tool_call>", </parameter>, </function>, "<seed:eos>"]
reasoning_end: "</seed:think>"
call_start: "<seed:tool_call>"
call_end: "</seed:tool_call>"
