id: nemotron-3-nano
title: NVIDIA Nemotron 3 Nano
options: {reasoning-parser: nemotron_v3, tool-call-parser: qwen3_coder, enable-auto-tool-choice: true}
chat_template: trl:nemotron_3_nano.jinja
stand_in:
  special_tokens: ["<|im_start|>"]
  added_tokens: [</think>, </tool_call>, </tool_response>, <think>, <tool_call>, <tool_response>]
  stop_tokens: ["<|im_end|>"]
markers: [</think>, </tool_call>, <tool_call>, </parameter>, </function>, <think>, "<|im_end|>"]
reasoning_end: </think>
call_start: <tool_call>
call_end: </tool_call>
